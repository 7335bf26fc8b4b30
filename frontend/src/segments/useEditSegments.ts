import { useAnalysis } from "../analysis/useAnalysis";
import { api, queries } from "../api/client";
import type { AnalysisRead, operations, SegmentsRead } from "../api/schema";
import { useSegments, useView } from "../explorer/useView";
import { useCanEdit } from "../shell/session";

type Edit = operations["edit_segments"]["requestBody"]["content"]["application/json"];
type Change<E = Edit> = E extends Edit ? Omit<E, "revision"> & { revision?: number } : never;

/** Edit the saved segments, from the revision on screen. Only a `recut` saves a previewed cut. */
export function useEditSegments(options?: { meta: { inlineError: boolean } }) {
  const { analysis, path } = useAnalysis();
  const view = useView();
  const shown = useSegments().data;
  const revision = shown?.revision ?? view.cut.segments_revision;
  const mutation = api.useMutation("patch", "/analyses/{analysis_id}/segments", options);

  /** Show what was saved. A preview stays, and so does a selected segment that keeps its rows. */
  function follow(saved: SegmentsRead, change: Change) {
    const { queryKey } = api.queryOptions("get", "/analyses/{analysis_id}", { params: { path } });
    queries.setQueryData<AnalysisRead>(
      [...queryKey],
      (old) => old && { ...old, segments_revision: saved.revision },
    );
    const count = change.action === "recut" ? undefined : view.count;
    const { segment } = view.chosen;
    const stays = count
      ? saved.revision === revision + 1
      : saved.segments.some(({ id }) => id === segment);
    const pinned = count || (segment && stays);
    view.set({ count, segment: stays ? segment : null, revision: pinned ? saved.revision : null });
  }

  function edit(change: Change, then?: (saved: SegmentsRead) => void) {
    mutation.mutateAsync({ params: { path }, body: { revision, ...change } as Edit }).then(
      (saved) => {
        follow(saved, change);
        then?.(saved);
      },
      () => {}, // The error has been shown.
    );
  }
  const { isPending, error } = mutation;
  return { edit, revision, isPending, error, canEdit: useCanEdit(analysis.project_id) };
}
