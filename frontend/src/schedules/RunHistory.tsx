import { Badge, Group, Text } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { useEffect } from "react";
import { useSearchParams } from "react-router";

import { api, KEEP_LAST, queries } from "../api/client";
import type { RunSummary, ScheduleRead } from "../api/schema";
import { type Column, DataTable } from "../ui/DataTable";
import { Figure } from "../ui/Figure";
import { when } from "../ui/format";
import { Pager, usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { NameLink } from "../ui/text";
import { RunDetails } from "./RunDetails";
import { pollRuns, RunBadges, runPath } from "./runs";

const TRIGGERS = {
  cron: "The clock",
  version: "New version",
  manual: "Run now",
  rescore: "A change of map",
};

/** The runs, their trend, and the report of the one that is chosen. */
export function RunHistory({ schedule }: { schedule: ScheduleRead }) {
  const { id, last_run } = schedule;
  const [paging, setOffset] = usePaging(5);
  const chosen = useSearchParams()[0].get("run") ?? last_run?.id;
  const runs = api.useQuery(
    "get",
    "/runs",
    { params: { query: { schedule_id: id, ...paging } } },
    {
      ...KEEP_LAST,
      refetchInterval: ({ state }) => pollRuns(state.data?.items),
    },
  );
  const trend = api.useQuery("get", "/schedules/{schedule_id}/trend", {
    params: { path: { schedule_id: id } },
  });
  const sizes = api.useQuery("get", "/schedules/{schedule_id}/sizes", {
    params: { path: { schedule_id: id } },
  }).data;
  // When a run starts or ends, all that is on this screen changes with it.
  useEffect(() => void queries.invalidateQueries(), [last_run?.id, last_run?.state]);

  const columns: Column<RunSummary>[] = [
    {
      title: "Started",
      cell: (run) => (
        <NameLink to={runPath(run)} replace preventScrollReset>
          {when(run.created_at)}
        </NameLink>
      ),
    },
    { title: "By", cell: (run) => run.job?.user?.name ?? TRIGGERS[run.trigger] },
    { title: "Version", cell: (run) => run.version },
    {
      title: "Result",
      cell: (run) => (
        <Group gap={6} wrap="nowrap" w="max-content">
          <RunBadges run={run} />
          {run.analysis_id === schedule.analysis_id && <Badge variant="filled">Current</Badge>}
        </Group>
      ),
    },
    {
      title: "Why",
      width: "100%",
      wraps: true,
      dimmed: true,
      cell: ({ reason, job }) => (
        <Text inherit lineClamp={2}>
          {reason ?? job?.error ?? job?.stage}
        </Text>
      ),
    },
  ];
  return (
    <Loaded query={runs}>
      {(page) =>
        page.total ? (
          <>
            <Panel
              title="Runs"
              description={
                !!trend.data?.data.length &&
                "The charts measure each map on its own rows, which flatters a small version. Runs are judged on unseen rows."
              }
              pb="sm"
            >
              {!!trend.data?.data.length && (
                <Figure figure={trend.data} name="Quality across runs" height={230} />
              )}
              <DataTable
                minWidth={760}
                items={page.items}
                columns={columns}
                isChosen={(run) => run.id === chosen}
              />
              <Pager page={page} onChange={setOffset} />
            </Panel>
            {chosen && <RunDetails key={chosen} runId={chosen} schedule={schedule} />}
            {sizes && sizes.points.length > 1 && (
              <Panel
                title="Segment sizes"
                description={`How many ${schedule.key ? `subjects, by “${schedule.key}”,` : "rows"} each segment held at each run.`}
              >
                <Figure figure={sizes.figure} name="Segment sizes over time" height={300} />
              </Panel>
            )}
          </>
        ) : (
          <Panel>
            <Empty icon={IconHistory} title="No runs yet">
              {schedule.retrain
                ? "Each run trains a new map from the current one, reports what has drifted, and tests both maps on rows that neither has seen."
                : "Each run scores the newest rows with the current map, and reports what has drifted."}
            </Empty>
          </Panel>
        )
      }
    </Loaded>
  );
}
