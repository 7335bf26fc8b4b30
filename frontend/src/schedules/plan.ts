import type { DestinationInput, ScheduleRead } from "../api/schema";

export type Plan = Pick<
  ScheduleRead,
  "cron" | "timezone" | "retrain" | "reselect" | "tolerance" | "keep_maps" | "key" | "notify"
> & { destination: DestinationInput | null };

/** What a schedule works on, which decides the choices in its form. */
export interface Subject {
  projectId: string;
  datasetId: string;
  version: number;
  /** Whether its rows come from a source or from other datasets, and not from uploads. */
  refreshes: boolean;
}

export const MONTHLY = "0 3 1 * *";

export const PRESETS = [
  { label: "On each new version", cron: null },
  { label: "Every hour", cron: "0 * * * *" },
  { label: "Every night at 03:00", cron: "0 3 * * *" },
  { label: "Mondays at 03:00", cron: "0 3 * * 1" },
  { label: "The first of each month at 03:00", cron: MONTHLY },
];

export const presetOf = ({ cron }: Plan) => PRESETS.find((preset) => preset.cron === cron);

export function describePlan(plan: Plan) {
  const when = presetOf(plan)?.label ?? `Cron ${plan.cron}`;
  return plan.cron ? `${when}, ${plan.timezone}` : when;
}

/** An instant as the clocks of a schedule's zone show it. */
export function inZone(time: string, timeZone: string) {
  const parts = { weekday: "short", day: "numeric", month: "short", year: "numeric" } as const;
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  try {
    return new Date(time).toLocaleString(undefined, { ...parts, ...clock, timeZone });
  } catch {
    return time; // The server knows zones that the browser does not.
  }
}
