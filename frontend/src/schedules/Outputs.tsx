import { Box, Button, Group, Text } from "@mantine/core";
import { IconSend, IconTableExport } from "@tabler/icons-react";

import { api, apiUrl } from "../api/client";
import { isActive } from "../api/jobs";
import type { ScheduleRead } from "../api/schema";
import { Download } from "../ui/buttons";
import { listing } from "../ui/format";
import { Panel } from "../ui/Panel";
import { useRescore } from "./runs";

interface Props {
  schedule: ScheduleRead;
  /** Opens the schedule's form. Left out for someone who may not change it. */
  onChange?: () => void;
}

export function ScoredRows({ schedule, onChange }: Props) {
  const { id, destination, key, last_run } = schedule;
  const rescore = useRescore(id);
  return (
    <Panel title="Scored rows">
      <Group justify="space-between" gap="xs">
        <Box miw={0} flex="1 1 200px">
          <Text fw={580} truncate>
            {destination
              ? `${destination.table ?? destination.path} in ${schedule.connection_name}`
              : "Written nowhere"}
          </Text>
          <Text size="sm" c="dimmed">
            {destination
              ? `${key ?? "Every column"}, segment, scores and date`
              : "Each run can replace a table or an object."}
          </Text>
        </Box>
        <Download href={apiUrl(`/schedules/${id}/rows.csv`)}>Newest rows</Download>
        {onChange && destination && (
          <Button
            size="xs"
            variant="default"
            leftSection={<IconTableExport size={14} />}
            disabled={isActive(last_run?.job)}
            loading={rescore.isPending}
            onClick={() => rescore.start()}
          >
            Write now
          </Button>
        )}
        {onChange && !destination && (
          <Button size="xs" variant="default" onClick={onChange}>
            Choose where
          </Button>
        )}
      </Group>
    </Panel>
  );
}

export function Notices({ schedule: { id, recipient_names: names }, onChange }: Props) {
  const test = api.useMutation("post", "/schedules/{schedule_id}/notices/test");
  return (
    <Panel title="Notices">
      <Group justify="space-between" gap="xs">
        <Box miw={0} flex="1 1 200px">
          <Text fw={580}>
            {names.length ? `They go to ${listing(names, 3)}` : "They go to nobody"}
          </Text>
          <Text size="sm" c="dimmed">
            When a run fails, is held or refused, or finds drift.
          </Text>
        </Box>
        {onChange && names.length > 0 && (
          <Button
            size="xs"
            variant="default"
            leftSection={<IconSend size={14} />}
            loading={test.isPending}
            onClick={() => test.mutate({ params: { path: { schedule_id: id } } })}
          >
            Send a test
          </Button>
        )}
        {onChange && !names.length && (
          <Button size="xs" variant="default" onClick={onChange}>
            Choose who
          </Button>
        )}
      </Group>
      <div role="status">
        {test.data?.results.map(({ recipient_name: name, error }, at) => (
          <Text key={at} size="sm" mt={6} c={error ? "var(--mantine-color-error)" : undefined}>
            {error ? `Not sent to “${name}”. ${error}` : `A test was sent to “${name}”.`}
          </Text>
        ))}
      </div>
    </Panel>
  );
}
