import { Anchor, Badge, Group, Table, Text } from "@mantine/core";
import { IconCalendarRepeat } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";

import { api } from "../api/client";
import type { ScheduleRead } from "../api/schema";
import { useProject } from "../shell/session";
import { when } from "../ui/format";
import { Page } from "../ui/Page";
import { Pager } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { Attention } from "./Attention";
import { describePlan } from "./plan";
import { pollRuns, RunBadges } from "./runs";

export function SchedulesPage() {
  const { project } = useProject();
  return (
    <Page title="Schedules" subtitle="Maps that are retrained as their data changes.">
      <Attention projectId={project.id} />
      <Schedules key={project.id} projectId={project.id} />
    </Page>
  );
}

function Schedules({ projectId }: { projectId: string }) {
  const [offset, setOffset] = useState(0);
  const query = api.useQuery(
    "get",
    "/schedules",
    { params: { query: { project_id: projectId, limit: 20, offset } } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollRuns(state.data?.items.map((each) => each.last_run)),
    },
  );
  return (
    <Loaded query={query}>
      {(page) => (
        <Panel py="sm">
          {page.total ? (
            <Table.ScrollContainer minWidth={760} type="native">
              <Table verticalSpacing="sm">
                <Table.Thead>
                  <Table.Tr>
                    {["Name", "Current map", "Last run", "Next run"].map((name) => (
                      <Table.Th key={name}>{name}</Table.Th>
                    ))}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {page.items.map((schedule) => (
                    <Row key={schedule.id} schedule={schedule} />
                  ))}
                </Table.Tbody>
              </Table>
            </Table.ScrollContainer>
          ) : (
            <Empty icon={IconCalendarRepeat} title="No schedules yet">
              Open a map and press Schedule. Each run retrains it on the newest data, reports what
              drifted, and replaces it only if the new map is as good.
            </Empty>
          )}
          <Pager page={page} onChange={setOffset} />
        </Panel>
      )}
    </Loaded>
  );
}

function Row({ schedule }: { schedule: ScheduleRead }) {
  const { id, name, analysis, last_run, paused, next_runs } = schedule;
  const next = next_runs[0] ? when(next_runs[0]) : "With the next version";
  return (
    <Table.Tr>
      <Table.Td>
        <Anchor
          component={Link}
          to={`/schedules/${id}`}
          size="sm"
          fw={560}
          maw={420}
          display="block"
          truncate
        >
          {name}
        </Anchor>
        <Text size="xs" c="dimmed">
          {describePlan(schedule)}
        </Text>
      </Table.Td>
      <Table.Td>From version {analysis.version}</Table.Td>
      <Table.Td c="dimmed">
        <Group gap="xs">
          {last_run && <RunBadges run={last_run} />}
          {last_run ? when(last_run.created_at) : "None yet"}
        </Group>
      </Table.Td>
      <Table.Td c="dimmed">{paused ? <Badge color="gray">Paused</Badge> : next}</Table.Td>
    </Table.Tr>
  );
}
