import { Anchor, Badge, Group, Table, Text } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { Link, useSearchParams } from "react-router";

import { api, queries } from "../api/client";
import type { ScheduleRead } from "../api/schema";
import { Figure } from "../ui/Figure";
import { when } from "../ui/format";
import { Pager } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { RunDetails } from "./RunDetails";
import { pollRuns, RunBadges, runPath } from "./runs";

const TRIGGERS = { cron: "The clock", version: "New version", manual: "Run now" };

/** The runs, their trend, and the report of the one that is chosen. */
export function RunHistory({ schedule }: { schedule: ScheduleRead }) {
  const { id, last_run } = schedule;
  const [offset, setOffset] = useState(0);
  const chosen = useSearchParams()[0].get("run") ?? last_run?.id;
  const runs = api.useQuery(
    "get",
    "/runs",
    { params: { query: { schedule_id: id, limit: 5, offset } } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollRuns(state.data?.items),
    },
  );
  const trend = api.useQuery("get", "/schedules/{schedule_id}/trend", {
    params: { path: { schedule_id: id } },
  });
  // When a run starts or ends, all that is on this screen changes with it.
  useEffect(() => void queries.invalidateQueries(), [last_run?.id, last_run?.state]);

  return (
    <Loaded query={runs}>
      {(page) =>
        page.total ? (
          <>
            <Panel
              title="Runs"
              description="The charts measure each map on its own rows, which flatters a small version. Runs are judged on unseen rows."
              pb="sm"
            >
              {!!trend.data?.data.length && (
                <Figure figure={trend.data} name="Quality across runs" height={230} />
              )}
              <Table.ScrollContainer minWidth={760} type="native">
                <Table>
                  <Table.Thead>
                    <Table.Tr>
                      {["Started", "By", "Version", "Result", "Why"].map((name) => (
                        <Table.Th key={name}>{name}</Table.Th>
                      ))}
                    </Table.Tr>
                  </Table.Thead>
                  <Table.Tbody style={{ whiteSpace: "nowrap" }}>
                    {page.items.map((run) => (
                      <Table.Tr key={run.id} bg={run.id === chosen ? "var(--wash)" : undefined}>
                        <Table.Td>
                          <Anchor component={Link} to={runPath(run)} size="sm" fw={560} replace>
                            {when(run.created_at)}
                          </Anchor>
                        </Table.Td>
                        <Table.Td>{run.job?.user?.name ?? TRIGGERS[run.trigger]}</Table.Td>
                        <Table.Td>{run.version}</Table.Td>
                        <Table.Td>
                          <Group gap={6} wrap="nowrap" w="max-content">
                            <RunBadges run={run} />
                            {run.analysis_id === schedule.analysis_id && (
                              <Badge variant="filled">Current</Badge>
                            )}
                          </Group>
                        </Table.Td>
                        <Table.Td w="100%" maw={0}>
                          <Text size="sm" c="dimmed" truncate>
                            {run.reason ?? run.job?.error ?? run.job?.stage}
                          </Text>
                        </Table.Td>
                      </Table.Tr>
                    ))}
                  </Table.Tbody>
                </Table>
              </Table.ScrollContainer>
              <Pager page={page} onChange={setOffset} />
            </Panel>
            {chosen && <RunDetails key={chosen} runId={chosen} schedule={schedule} />}
          </>
        ) : (
          <Panel>
            <Empty icon={IconHistory} title="No runs yet">
              Each run trains a new map from the current one, reports what has drifted, and tests
              both maps on rows that neither has seen.
            </Empty>
          </Panel>
        )
      }
    </Loaded>
  );
}
