import { Badge, Button, Grid, Group, Table, Text } from "@mantine/core";
import { Link } from "react-router";

import { api } from "../api/client";
import { pollWhile } from "../api/jobs";
import type { Check, Moves, RunRead, RunReport, ScheduleRead } from "../api/schema";
import { SegmentName } from "../scoring/SegmentName";
import { useCanEdit } from "../shell/session";
import { Figure } from "../ui/Figure";
import { number, percent } from "../ui/format";
import { JobProgress } from "../ui/JobProgress";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { DriftTable } from "./DriftTable";
import { RunBadges } from "./runs";

const VERDICTS = {
  passed: ["Passed", "atlas"],
  undecided: ["May be chance", "gray"],
  refused: ["Worse", "red"],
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
    { refetchInterval: ({ state }) => pollWhile([state.data?.job]) },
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
            {run.job && !run.reason ? (
              <JobProgress job={run.job} failure="The current map stays" />
            ) : (
              !!run.report?.gate.checks.length && <Checks checks={run.report.gate.checks} />
            )}
          </Panel>
          {run.report && <Report report={run.report} figure={run.unit_drift} />}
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
    <Table.ScrollContainer minWidth={680} type="native">
      <Table>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Check</Table.Th>
            {["Current map then", "Candidate", "Change, 95% interval", "Verdict"].map((name) => (
              <Table.Th key={name} ta="right">
                {name}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {checks.map(({ name, current, candidate, change, margin, verdict }) => (
            <Table.Tr key={name} ta="right">
              <Table.Td ta="left" fw={560}>
                {name}
                <Text size="xs" c="dimmed">
                  {MEANINGS[name]}
                </Text>
              </Table.Td>
              <Table.Td>{number(current)}</Table.Td>
              <Table.Td>{number(candidate)}</Table.Td>
              <Table.Td>
                {change > 0 ? "+" : "−"}
                {percent(Math.abs(change), 1)} ± {percent(margin, 1)}
              </Table.Td>
              <Table.Td>
                <Badge color={VERDICTS[verdict][1]}>{VERDICTS[verdict][0]}</Badge>
              </Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

function Report({ report, figure }: { report: RunReport; figure: unknown }) {
  const columns = [
    ...report.columns_added.map((name) => `“${name}” joined the map.`),
    ...report.columns_dropped.map((name) => `“${name}” left the map.`),
  ];
  const kept = `${percent(report.moves.kept, 1)} of the rows keep their segment on the new map.`;
  return (
    <>
      <DriftTable drift={report.drift} />
      <Grid align="stretch">
        {!!figure && (
          <Grid.Col span={{ base: 12, md: 6 }}>
            <Panel
              h="100%"
              title="Where the new rows land"
              description="Orange regions take more of the new rows than of the earlier ones, and blue fewer. Differences within chance stay grey."
            >
              <Figure figure={figure} name="Drift by unit" height={340} />
            </Panel>
          </Grid.Col>
        )}
        <Grid.Col span={{ base: 12, md: figure ? 6 : 12 }}>
          <Panel h="100%" title="Segments" description={[kept, ...columns].join(" ")}>
            <SegmentMoves {...report.moves} />
          </Panel>
        </Grid.Col>
      </Grid>
    </>
  );
}

function SegmentMoves({ segments }: Moves) {
  return (
    <Table>
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Segment</Table.Th>
          <Table.Th ta="right">Rows before</Table.Th>
          <Table.Th ta="right">After</Table.Th>
          <Table.Th>Moved to</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {segments.map((segment) => (
          <Table.Tr key={segment.id}>
            <Table.Td>
              <SegmentName segment={segment} />
            </Table.Td>
            <Table.Td ta="right">{number(segment.rows)}</Table.Td>
            <Table.Td ta="right">{number(segment.rows_after)}</Table.Td>
            <Table.Td c="dimmed" fz="xs">
              {Object.entries(segment.moved)
                .sort(([, a], [, b]) => b - a)
                .map(([id, rows]) => `${number(rows)}\u00a0to\u00a0#${id}`)
                .join(", ")}
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
