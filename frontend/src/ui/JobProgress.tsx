import { Button, Group, Progress, Stack, Text } from "@mantine/core";

import { api } from "../api/client";
import { isActive } from "../api/jobs";
import type { JobRead } from "../api/schema";
import { useCanEdit } from "../shell/session";
import { percent } from "./format";
import { Failure } from "./states";

/** A job that has not succeeded: its progress and a way to cancel, or why it ended and a retry. */
export function JobProgress({ job, failure }: { job: JobRead; failure: string }) {
  const canEdit = useCanEdit(job.project_id);
  const cancel = api.useMutation("post", "/jobs/{job_id}/cancel");
  const retry = api.useMutation("post", "/jobs/{job_id}/retry");
  const request = { params: { path: { job_id: job.id } } };

  if (!isActive(job)) {
    return (
      <Failure title={failure} message={job.error ?? "It was cancelled."}>
        {canEdit && (
          <Button
            size="xs"
            variant="default"
            mt="sm"
            loading={retry.isPending}
            onClick={() => retry.mutate(request)}
          >
            Try again
          </Button>
        )}
      </Failure>
    );
  }
  return (
    <Stack gap={6}>
      <Progress value={Math.max(2, 100 * job.progress)} animated aria-label={job.title} />
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" c="dimmed" role="status">
          {job.stage} · {percent(job.progress)}
        </Text>
        {canEdit && (
          <Button
            size="compact-sm"
            variant="subtle"
            color="gray"
            loading={cancel.isPending}
            onClick={() => cancel.mutate(request)}
          >
            Cancel
          </Button>
        )}
      </Group>
    </Stack>
  );
}
