import type { JobRead } from "./schema";

type Job = JobRead | null | undefined;

export const isActive = (job: Job) => job?.state === "queued" || job?.state === "running";

/** A `refetchInterval` that polls while any of the jobs is under way, eagerly at first. */
export function pollWhile(jobs: Job[] = []) {
  const ages = jobs.filter(isActive).map((job) => Date.now() - Date.parse(job!.created_at));
  return ages.length ? Math.min(1000, Math.max(120, Math.min(...ages) / 15)) : false;
}
