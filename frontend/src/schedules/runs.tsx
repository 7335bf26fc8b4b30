import { Badge, Group } from "@mantine/core";
import { useSearchParams } from "react-router";

import { api } from "../api/client";
import { pollWhile } from "../api/jobs";
import type { RunSummary } from "../api/schema";
import { JobBadge } from "../ui/JobBadge";

const OUTCOMES: Partial<Record<RunSummary["state"], [string, string]>> = {
  promoted: ["Promoted", "atlas"],
  refused: ["Refused", "red"],
  held: ["Held", "orange"],
  scored: ["Scored", "atlas"],
  skipped: ["Skipped", "gray"],
};

const jobsOf = (run: RunSummary | null) => [run, ...(run?.notices ?? [])].map((each) => each?.job);

/** A run may start at any time with no one asking, so its screens never stop polling. */
export const pollRuns = (runs: (RunSummary | null)[] = []) =>
  pollWhile(runs.flatMap(jobsOf)) || 4000;

export const runPath = (run: RunSummary) => `/schedules/${run.schedule_id}?run=${run.id}`;

/** Start a run that only scores and writes the newest rows, and show it. */
export function useRescore(scheduleId: string) {
  const [, setSearch] = useSearchParams();
  const { mutate, isPending } = api.useMutation("post", "/schedules/{schedule_id}/rescore", {
    onSuccess: ({ id }) => setSearch({ run: id }, { preventScrollReset: true }),
  });
  const path = { schedule_id: scheduleId };
  return { isPending, start: (anyway = false) => mutate({ params: { path, query: { anyway } } }) };
}

export function RunBadges({ run }: { run: RunSummary }) {
  const [label, color] = OUTCOMES[run.state] ?? [];
  return (
    <Group component="span" gap={6} wrap="nowrap" w="max-content">
      {label ? <Badge color={color}>{label}</Badge> : <JobBadge job={run.job!} />}
      {run.drift && <Badge color="grape">Drift</Badge>}
      {run.notices.some(({ job }) => job.state === "failed") && (
        <Badge color="red">Notice not sent</Badge>
      )}
    </Group>
  );
}
