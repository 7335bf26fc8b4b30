import { clamp } from "@mantine/hooks";
import type { JobRead } from "./schema";

type Job = JobRead | null | undefined;

export const isActive = (job: Job) => job?.state === "queued" || job?.state === "running";

/**
 * A `refetchInterval` that polls while any of the jobs is under way. It waits a twelfth of the
 * youngest job's age, so a short job is seen to end at once and a long one costs few requests.
 */
export function pollWhile(jobs: Job[] = []) {
  // The server's clock may be ahead of the browser's.
  const ageOf = (job: Job) => Math.abs(Date.now() - Date.parse(job!.created_at));
  const ages = jobs.filter(isActive).map(ageOf);
  return ages.length ? clamp(Math.min(...ages) / 12, 30, 1000) : false;
}
