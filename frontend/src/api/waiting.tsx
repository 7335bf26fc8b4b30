import { Button, Group, Progress, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";

import { percent } from "../ui/format";
import { http } from "./client";
import { isActive, pollWhile } from "./jobs";
import type { Accepted, JobRead } from "./schema";

const CANCELLED = "It was cancelled.";

/** Say how far a job has come, in a notice that stays until it is hidden. */
function noticeOf(job: JobRead, cancel: () => void) {
  const message = (
    <Stack gap={6} mt={6}>
      <Progress value={Math.max(2, 100 * job.progress)} animated aria-label={job.title} />
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" c="dimmed">
          {job.stage} · {percent(job.progress)}
        </Text>
        <Button size="compact-sm" variant="subtle" color="gray" onClick={cancel}>
          Cancel
        </Button>
      </Group>
    </Stack>
  );
  return {
    title: job.title,
    message,
    autoClose: false,
    withCloseButton: false,
    position: "bottom-right",
  } as const;
}

/**
 * Show a job's progress until it has succeeded. Throws if it does not. The job is cancelled once
 * it is `unwanted`, as when a search has been typed further.
 */
async function follow(jobId: string, unwanted: AbortSignal) {
  const request = { params: { path: { job_id: jobId } } };
  const stopped = new AbortController();
  function cancel() {
    stopped.abort();
    void http.POST("/jobs/{job_id}/cancel", request); // A viewer may not, and only stops waiting.
  }
  let id: string | undefined;
  try {
    while (!stopped.signal.aborted) {
      if (unwanted.aborted) {
        cancel();
        break;
      }
      const { data: job, error } = await http.GET("/jobs/{job_id}", request);
      if (!job) throw error;
      if (job.state === "succeeded") return;
      if (!isActive(job)) throw new Error(job.error ?? CANCELLED);
      const notice = noticeOf(job, cancel);
      id = id ? notifications.update({ id, ...notice }) : notifications.show(notice);
      await new Promise((resume) => setTimeout(resume, pollWhile([job]) || 0));
    }
    throw new DOMException(CANCELLED, "AbortError");
  } finally {
    if (id) notifications.hide(id);
  }
}

/**
 * Send a request whose answer may need a job. If it does, show the job's progress, and return
 * nothing once it has succeeded: the same request is then answered at once.
 */
export async function askOrFollow(request: Request) {
  const asking = request.clone();
  asking.headers.set("Prefer", "respond-async");
  const response = await fetch(asking);
  if (!response.headers.has("Preference-Applied")) return response;
  await follow(((await response.json()) as Accepted).job_id, request.signal);
}

/** Like `fetch`, but shows the progress of any job that the answer waits for. */
export const fetchWithProgress = async (request: Request) =>
  (await askOrFollow(request)) ?? fetch(request);
