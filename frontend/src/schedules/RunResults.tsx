import { Alert, Button, Stack, Text } from "@mantine/core";
import { IconHandStop } from "@tabler/icons-react";

import type { RunRead, ScheduleRead } from "../api/schema";
import { useCanEdit } from "../shell/session";
import { count } from "../ui/format";
import { JobProgress } from "../ui/JobProgress";
import { useRescore } from "./runs";

/** Where a run's rows went, or why they went nowhere, and who was told. */
export function RunResults({ run, schedule }: { run: RunRead; schedule: ScheduleRead }) {
  const { scored, withheld, notices } = run;
  if (!scored && !withheld && !notices.length) return null;
  return (
    <Stack gap="xs">
      {scored && (
        <Text size="sm">
          “{scored.analysis_name}” scored {count(scored.rows, "row")}
          {scored.written_to && `, which went to “${scored.written_to}”`}.
        </Text>
      )}
      {withheld && <Withheld run={run} schedule={schedule} />}
      {notices.map(({ recipient_name: name, job }) =>
        job.state === "succeeded" ? (
          <Text key={job.id} size="sm" c="dimmed">
            A notice was sent to “{name}”.
          </Text>
        ) : (
          <JobProgress key={job.id} job={job} failure={`The notice to “${name}” was not sent`} />
        ),
      )}
    </Stack>
  );
}

function Withheld({ run, schedule }: { run: RunRead; schedule: ScheduleRead }) {
  const canOverrule = useCanEdit(schedule.project_id) && run.id === schedule.last_run?.id;
  const rescore = useRescore(schedule.id);
  const { destination } = schedule;
  return (
    <Alert color="orange" icon={<IconHandStop />} title="These rows were not scored">
      <Text size="sm">
        {run.withheld === run.reason ? "The table looks incomplete." : run.withheld}
        {destination && ` “${destination.table ?? destination.path}” was left as it was.`}
      </Text>
      {canOverrule && (
        <Button
          size="xs"
          variant="default"
          mt="sm"
          loading={rescore.isPending}
          onClick={() => rescore.start(true)}
        >
          {destination ? "Write them anyway" : "Score them anyway"}
        </Button>
      )}
    </Alert>
  );
}
