import { Badge, Group } from "@mantine/core";

import { pollWhile } from "../api/jobs";
import type { RunSummary } from "../api/schema";
import { JobBadge } from "../ui/JobBadge";

const OUTCOMES: Partial<Record<RunSummary["state"], [string, string]>> = {
  promoted: ["Promoted", "atlas"],
  refused: ["Refused", "red"],
  held: ["Held", "orange"],
  skipped: ["Skipped", "gray"],
};

/** A run may start at any time with no one asking, so its screens never stop polling. */
export const pollRuns = (runs: (RunSummary | null)[] = []) =>
  pollWhile(runs.map((run) => run?.job)) || 4000;

export const runPath = (run: RunSummary) => `/schedules/${run.schedule_id}?run=${run.id}`;

export function RunBadges({ run }: { run: RunSummary }) {
  const [label, color] = OUTCOMES[run.state] ?? [];
  return (
    <Group component="span" gap={6} wrap="nowrap" w="max-content">
      {label ? <Badge color={color}>{label}</Badge> : <JobBadge job={run.job!} />}
      {run.drift && <Badge color="grape">Drift</Badge>}
    </Group>
  );
}
