import { JobProgress } from "../ui/JobProgress";
import { Panel } from "../ui/Panel";
import { useAnalysis } from "./useAnalysis";

/** Stands in for the figures from unseen rows until their job has succeeded. */
export function EvaluationProgress() {
  const job = useAnalysis().analysis.evaluation_job;
  if (!job || job.state === "succeeded") return null;
  return (
    <Panel
      title="Testing on unseen rows"
      description="Everything is fitted again without some rows, and judged on those."
    >
      <JobProgress job={job} failure="The test did not finish" />
    </Panel>
  );
}
