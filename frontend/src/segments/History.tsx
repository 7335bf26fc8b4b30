import { useAnalysis } from "../analysis/useAnalysis";
import { HistoryMenu } from "../ui/HistoryMenu";
import { useEditSegments } from "./useEditSegments";

export function History() {
  const { edit, canEdit } = useEditSegments();
  // The list shows every revision, whichever segments are on screen.
  const revision = useAnalysis().analysis.segments_revision;
  return (
    <HistoryMenu
      part="segments"
      current={revision}
      canEdit={canEdit}
      first="Mixatlas suggested the first segments"
      onRestore={(to) => edit({ action: "restore", to, revision })}
    />
  );
}
