import { Box, Button, Group, Menu, SimpleGrid, Text } from "@mantine/core";
import {
  IconAdjustmentsHorizontal,
  IconArrowBackUp,
  IconPlayerPause,
  IconPlayerPlay,
  IconRefresh,
} from "@tabler/icons-react";
import { useState } from "react";
import { useParams, useSearchParams } from "react-router";

import { api } from "../api/client";
import { isActive } from "../api/jobs";
import type { ScheduleRead } from "../api/schema";
import { useRevise } from "../api/useRevise";
import { scoreRequest, useSampleRow } from "../scoring/useSampleRow";
import { useCanEdit } from "../shell/session";
import { Curl } from "../ui/Curl";
import { count, when } from "../ui/format";
import { LoadedPage } from "../ui/LoadedPage";
import { ManageMenu } from "../ui/ManageMenu";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { InlineLink, NameLink } from "../ui/text";
import { Notices, ScoredRows } from "./Outputs";
import { describePlan, inZone, type Plan } from "./plan";
import { PlanDialog } from "./PlanDialog";
import { RunHistory } from "./RunHistory";
import { pollRuns } from "./runs";

export function SchedulePage() {
  const query = api.useQuery(
    "get",
    "/schedules/{schedule_id}",
    { params: { path: { schedule_id: useParams().scheduleId! } } },
    { refetchInterval: ({ state }) => pollRuns([state.data?.last_run ?? null]) },
  );
  return (
    <LoadedPage query={query}>
      {(schedule) => <Schedule key={schedule.id} schedule={schedule} />}
    </LoadedPage>
  );
}

function Schedule({ schedule }: { schedule: ScheduleRead }) {
  const canEdit = useCanEdit(schedule.project_id);
  const sample = useSampleRow(schedule.analysis_id);
  const [planning, setPlanning] = useState(false);
  const plan = canEdit ? () => setPlanning(true) : undefined;
  const retraining = [
    `tolerance ${+(100 * schedule.tolerance).toFixed(2)}%`,
    schedule.reselect ? "columns chosen again" : "columns stay",
    schedule.keep_maps ? `keeps ${count(schedule.keep_maps, "earlier map")}` : "keeps every map",
  ];
  const facts = [describePlan(schedule), ...(schedule.retrain ? retraining : ["only scores"])];
  return (
    <Page
      title={schedule.name}
      subtitle={facts.join(" · ")}
      trail={[
        { label: "Schedules", to: "/schedules" },
        { label: schedule.dataset_name, to: `/datasets/${schedule.dataset_id}` },
      ]}
      actions={plan && <Actions schedule={schedule} onPlan={plan} />}
    >
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <CurrentMap schedule={schedule} canEdit={canEdit} />
        <NextRuns schedule={schedule} />
        <ScoredRows schedule={schedule} onChange={plan} />
        <Notices schedule={schedule} onChange={plan} />
      </SimpleGrid>
      {planning && <ChangePlan schedule={schedule} close={() => setPlanning(false)} />}
      <RunHistory schedule={schedule} />
      <Panel
        title="Scoring address"
        description="It never changes, and scores with whichever map is current."
      >
        <Loaded query={sample.query} height={110}>
          {(row) => (
            <Curl
              path={`/schedules/${schedule.id}/score`}
              body={scoreRequest(sample.columns, row)}
            />
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}

function Actions({ schedule, onPlan }: { schedule: ScheduleRead; onPlan: () => void }) {
  const { id, revision, paused } = schedule;
  const params = { path: { schedule_id: id } };
  const [, setSearch] = useSearchParams();
  const update = api.useMutation("patch", "/schedules/{schedule_id}");
  const run = api.useMutation("post", "/schedules/{schedule_id}/run", {
    onSuccess: ({ id }) => setSearch({ run: id }),
  });
  return (
    <>
      <Button
        variant="default"
        leftSection={paused ? <IconPlayerPlay size={16} /> : <IconPlayerPause size={16} />}
        onClick={() => update.mutate({ params, body: { revision, paused: !paused } })}
      >
        {paused ? "Resume" : "Pause"}
      </Button>
      <Button
        leftSection={<IconRefresh size={16} />}
        loading={run.isPending || isActive(schedule.last_run?.job)}
        onClick={() => run.mutate({ params })}
      >
        Run now
      </Button>
      <ManageMenu collection="/schedules" thing={schedule} after="/schedules">
        <Menu.Item leftSection={<IconAdjustmentsHorizontal size={16} />} onClick={onPlan}>
          Change when and how
        </Menu.Item>
      </ManageMenu>
    </>
  );
}

/** It sends only the fields that were changed, so that a colleague's change of others stays. */
function ChangePlan({ schedule, close }: { schedule: ScheduleRead; close: () => void }) {
  const [opened] = useState(schedule);
  const { cron, timezone, retrain, reselect, tolerance, keep_maps, key, destination, notify } =
    opened;
  const update = useRevise("/schedules", opened, close);
  function save(plan: Plan) {
    const changes = Object.fromEntries(
      Object.entries(plan).filter(([field, value]) => value !== opened[field as keyof Plan]),
    );
    update.mutate(changes);
  }
  return (
    <PlanDialog
      title="Change when and how"
      action="Save"
      subject={{
        projectId: opened.project_id,
        datasetId: opened.dataset_id,
        version: opened.analysis.version,
        refreshes: opened.refreshes,
      }}
      initial={{
        cron,
        timezone,
        retrain,
        reselect,
        tolerance,
        keep_maps,
        key,
        destination,
        notify,
      }}
      mutation={update}
      onSubmit={save}
      onClose={close}
    />
  );
}

function CurrentMap({ schedule, canEdit }: { schedule: ScheduleRead; canEdit: boolean }) {
  const { id, revision, analysis, previous } = schedule;
  const rollBack = api.useMutation("post", "/schedules/{schedule_id}/rollback");
  const button = canEdit && previous && (
    <Button
      size="xs"
      variant="default"
      leftSection={<IconArrowBackUp size={14} />}
      loading={rollBack.isPending}
      onClick={() =>
        rollBack.mutate({ params: { path: { schedule_id: id }, query: { revision } } })
      }
    >
      Roll back to version {previous.version}
    </Button>
  );
  return (
    <Panel title="Current map">
      <Group justify="space-between" gap="xs">
        <Box miw={0} flex="1 1 200px">
          <NameLink to={`/analyses/${analysis.id}`} size="md" maw="100%">
            {analysis.name}
          </NameLink>
          <Text size="sm" c="dimmed">
            From version {analysis.version} · {count(analysis.n_rows, "row")} ·{" "}
            {when(analysis.created_at)}
          </Text>
        </Box>
        {button}
      </Group>
    </Panel>
  );
}

function NextRuns({ schedule }: { schedule: ScheduleRead }) {
  const { paused, next_runs, timezone, dataset_id, refreshes } = schedule;
  const [first, ...later] = next_runs.slice(0, 3).map((time) => inZone(time, timezone));
  const upload = <InlineLink to={`/datasets/${dataset_id}`}>the dataset’s page</InlineLink>;
  return (
    <Panel title="Next run">
      <Text fw={580}>
        {paused ? "None while it is paused" : (first ?? "With the next version")}
      </Text>
      <Text size="sm" c="dimmed">
        {first ? (
          `Then ${later.join(" and ")}`
        ) : (
          <>
            {refreshes ? "Refresh the rows" : "Replace or append rows"} on {upload}.
          </>
        )}
      </Text>
    </Panel>
  );
}
