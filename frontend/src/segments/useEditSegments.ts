import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import type { operations, SegmentsRead } from "../api/schema";
import { useSegments, useView } from "../explorer/useView";
import { useCanEdit } from "../shell/session";

type Edit = operations["edit_segments"]["requestBody"]["content"]["application/json"];
type Change<E = Edit> = E extends Edit ? Omit<E, "revision"> & { revision?: number } : never;

/** Edits apply to the segments on screen: a cut that is only being previewed is saved with them. */
export function useEditSegments() {
  const { analysis, path } = useAnalysis();
  const view = useView();
  const revision = useSegments().data?.revision ?? 0;
  const { mutateAsync, isPending } = api.useMutation("patch", "/analyses/{analysis_id}/segments");

  function edit(change: Change, then?: (saved: SegmentsRead) => void) {
    const body = { revision, count: view.count, ...change } as Edit;
    mutateAsync({ params: { path }, body }).then(
      (saved) => {
        const gone = !saved.segments.some(({ id }) => id === view.chosen.segment);
        view.set({ count: null, ...(gone && { segment: null }) });
        then?.(saved);
      },
      () => {}, // The error has been shown.
    );
  }
  return { edit, revision, isPending, canEdit: useCanEdit(analysis.project_id) };
}
