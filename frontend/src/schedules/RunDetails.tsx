import { Badge, Button, Grid, Group, Stack, Text } from "@mantine/core";
import { Link } from "react-router";

import { api } from "../api/client";
import type { Check, Moves, RunRead, RunReport, ScheduleRead } from "../api/schema";
import { SegmentName } from "../segments/SegmentName";
import { useCanEdit } from "../shell/session";
import { DataTable } from "../ui/DataTable";
import { Figure } from "../ui/Figure";
import { number, percent } from "../ui/format";
import { JobProgress } from "../ui/JobProgress";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { DriftTable } from "./DriftTable";
import { RunResults } from "./RunResults";
import { pollRuns, RunBadges } from "./runs";
import { WhoMoved } from "./WhoMoved";

const VERDICTS = {
  passed: <Badge>Passed</Badge>,
  undecided: <Badge color="gray">May be chance</Badge>,
  refused: <Badge color="red">Worse</Badge>,
};
const MEANINGS: Record<string, string> = {
  "Map error": "How far a row lies from its unit, in one distance for both maps",
  "Target error": "The squared error of what scoring says of a row’s target",
};

export function RunDetails({ runId, schedule }: { runId: string; schedule: ScheduleRead }) {
  const query = api.useQuery(
    "get",
    "/runs/{run_id}",
    { params: { path: { run_id: runId } } },
    { refetchInterval: ({ state }) => pollRuns([state.data ?? null]) },
  );
  return (
    <Loaded query={query} height={240}>
      {(run) => (
        <>
          <Panel
            title={
              <Group component="span" gap="xs">
                The run on version {run.version} <RunBadges run={run} />
              </Group>
            }
            description={run.reason}
            actions={<Candidate run={run} schedule={schedule} />}
          >
            <Stack>
              {run.job && !run.reason ? (
                <JobProgress
                  job={run.job}
                  failure={
                    schedule.destination
                      ? "The current map and the written rows stay"
                      : "The current map stays"
                  }
                />
              ) : (
                !!run.report?.gate.checks.length && <Checks checks={run.report.gate.checks} />
              )}
              <RunResults run={run} schedule={schedule} />
            </Stack>
          </Panel>
          {run.movement && <WhoMoved runId={run.id} movement={run.movement} />}
          <Report run={run} />
        </>
      )}
    </Loaded>
  );
}

function Candidate({ run: { analysis_id }, schedule }: { run: RunRead; schedule: ScheduleRead }) {
  const canEdit = useCanEdit(schedule.project_id);
  const update = api.useMutation("patch", "/schedules/{schedule_id}");
  const params = { path: { schedule_id: schedule.id } };
  if (!analysis_id) return null;
  return (
    <>
      {canEdit && analysis_id !== schedule.analysis_id && (
        <Button
          size="xs"
          variant="default"
          loading={update.isPending}
          onClick={() =>
            update.mutate({ params, body: { revision: schedule.revision, analysis_id } })
          }
        >
          Make it current
        </Button>
      )}
      <Button size="xs" variant="default" component={Link} to={`/analyses/${analysis_id}`}>
        Open its map
      </Button>
    </>
  );
}

function Checks({ checks }: { checks: Check[] }) {
  return (
    <DataTable
      minWidth={680}
      items={checks}
      columns={[
        {
          title: "Check",
          wraps: true,
          cell: ({ name }) => (
            <>
              <Text inherit fw={560}>
                {name}
              </Text>
              <Note>{MEANINGS[name]}</Note>
            </>
          ),
        },
        { title: "Current map then", right: true, cell: ({ current }) => number(current) },
        { title: "Candidate", right: true, cell: ({ candidate }) => number(candidate) },
        {
          title: "Change, 95% interval",
          right: true,
          cell: ({ change, margin }) =>
            `${change > 0 ? "+" : "−"}${percent(Math.abs(change), 1)} ± ${percent(margin, 1)}`,
        },
        { title: "Verdict", right: true, cell: ({ verdict }) => VERDICTS[verdict] },
      ]}
    />
  );
}

function Report({ run: { report, drift_report: drift, unit_drift: figure } }: { run: RunRead }) {
  if (!drift) return null;
  const span = { base: 12, md: figure && report ? 6 : 12 };
  return (
    <>
      <DriftTable drift={drift} />
      <Grid align="stretch">
        {!!figure && (
          <Grid.Col span={span}>
            <Panel
              h="100%"
              title="Where the new rows land"
              description="Orange regions take more of the new rows than of the earlier ones, and blue fewer. Differences within chance stay grey."
            >
              <Figure figure={figure} name="Drift by unit" height={340} />
            </Panel>
          </Grid.Col>
        )}
        {report && (
          <Grid.Col span={span}>
            <Panel h="100%" title="Segments" description={aboutSegments(report)}>
              <SegmentMoves {...report.moves} />
            </Panel>
          </Grid.Col>
        )}
      </Grid>
    </>
  );
}

const aboutSegments = ({ moves, columns_added, columns_dropped }: RunReport) =>
  [
    `${percent(moves.kept, 1)} of the rows keep their segment on the new map.`,
    ...(moves.sample ? [`The counts are estimated from ${number(moves.sample)} rows.`] : []),
    ...columns_added.map((name) => `“${name}” joined the map.`),
    ...columns_dropped.map((name) => `“${name}” left the map.`),
  ].join(" ");

function SegmentMoves({ segments }: Moves) {
  return (
    <DataTable
      items={segments}
      columns={[
        {
          title: "Segment",
          wraps: true,
          cell: (segment) => (
            <>
              <SegmentName segment={segment} />
              {segment.new_name && <Note>Now named “{segment.new_name}”</Note>}
            </>
          ),
        },
        { title: "Rows before", right: true, cell: ({ rows }) => number(rows) },
        { title: "After", right: true, cell: ({ rows_after }) => number(rows_after) },
        {
          title: "Moved to",
          wraps: true,
          cell: ({ moved }) => (
            <Note miw={80}>
              {Object.entries(moved)
                .sort(([, a], [, b]) => b - a)
                .map(([id, rows]) => `${number(rows)}\u00a0to\u00a0#${id}`)
                .join(", ")}
            </Note>
          ),
        },
      ]}
    />
  );
}
