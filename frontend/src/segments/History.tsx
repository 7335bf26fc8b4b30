import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import { HistoryMenu } from "../ui/HistoryMenu";
import { useEditSegments } from "./useEditSegments";

export function History() {
  const params = { path: useAnalysis().path };
  const { data } = api.useQuery("get", "/analyses/{analysis_id}/segments/revisions", { params });
  const { edit, canEdit, revision } = useEditSegments();
  return (
    <HistoryMenu
      revisions={data?.items ?? []}
      current={revision}
      canEdit={canEdit}
      first="Mixatlas suggested the first segments"
      onRestore={(to) => edit({ action: "restore", to })}
    />
  );
}
