import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE_KEEP_LAST, queries, statusOf } from "../api/client";
import type { operations, TreeRead, PlotData } from "../api/schema";
import { fetchWithProgress } from "../api/waiting";
import { FOLLOWING, useView } from "../explorer/useView";
import type { Split } from "./drawing";

type Edit = operations["edit_tree"]["requestBody"]["content"]["application/json"];
type Change<E = Edit> = E extends Edit ? Omit<E, "revision"> : never;

export const ROOT = 1;

export function useTree() {
  const { analysis, path } = useAnalysis();
  const options = { enabled: !!analysis.target, staleTime: FOLLOWING.staleTime };
  return api.useQuery("get", "/analyses/{analysis_id}/tree", { params: { path } }, options);
}

/** The node in the address or, if an edit has removed it, its nearest ancestor. */
export function useNode() {
  const view = useView();
  const tree = useTree().data as TreeRead | undefined;
  const find = (id: number) => tree?.nodes.find((node) => node.id === id);
  let id = Number(view.get("node")) || ROOT;
  while (id > ROOT && !find(id)) id >>= 1;
  id = find(id)?.id ?? ROOT;
  return {
    node: find(id),
    /** The node as the API's routes take it. */
    at: { node: id, revision: tree?.revision },
    select: (to: number) => view.set({ node: to === ROOT ? null : to, x: null, y: null }),
  };
}

/** Without a target, segments colour the rows, and so does a cut that is only being previewed. */
export function useColouringCut() {
  const { cut } = useView();
  return useAnalysis().analysis.target ? undefined : cut;
}

/** What the plots draw of the current node. */
export function usePlots() {
  const { analysis, path } = useAnalysis();
  const params = { path, query: { ...useNode().at, ...useColouringCut() } };
  const tree = useTree();
  const options = analysis.target
    ? { ...IMMUTABLE_KEEP_LAST, enabled: !tree.isPending }
    : FOLLOWING;
  return api.useQuery(
    "get",
    "/analyses/{analysis_id}/plots",
    { params },
    options as typeof FOLLOWING,
  );
}

/** The enlarged pair, as indexes of axes: the one in the address, or else the best that has `needed`. */
export function useFocus(plots: PlotData, needed: string[] = []) {
  const view = useView();
  const index = (name?: string) => plots.axes.findIndex((axis) => axis.column === name);
  function bestWith(names: string[]) {
    if (names.length > 1) return names;
    const pair = plots.pairs.find(({ x, y }) => names.every((name) => name === x || name === y));
    return pair ? [pair.x, pair.y] : [plots.axes[0].column, plots.axes[0].column];
  }
  const chosen = [view.get("x"), view.get("y")].map(index);
  const [x, y] = chosen.includes(-1) ? bestWith(needed).map(index) : chosen;
  const set = (across: string, up: string) => view.set({ x: across, y: up });
  /** Keep the pair if it shows these columns, and otherwise move to one that does. */
  function show(names: string[]) {
    const now = [plots.axes[x].column, plots.axes[y].column];
    const [across, up] = names.length === 1 && now.includes(names[0]) ? now : bestWith(names);
    set(across, up);
  }
  return { x, y, set, show };
}

export type Focus = ReturnType<typeof useFocus>;

/**
 * Edit the tree, and hold the split that is being drafted. A draft outlives a colleague's edit. It
 * remembers the revision that it began at, so that the server can tell whether the two clash.
 */
export function useEditTree(tree: TreeRead) {
  const node = useView().get("node");
  const [held, setHeld] = useState<{ node?: string; split: Split; revision?: number }>();
  const draft = held?.node === node ? held : undefined;
  const setDraft = (split: Split) => setHeld({ revision: tree.revision, ...draft, node, split });

  const params = { path: useAnalysis().path };
  const route = "/analyses/{analysis_id}/tree";
  const { mutate, isPending, variables } = api.useMutation("patch", route);
  function edit(change: Change, then?: (saved: TreeRead) => void) {
    const revision = (change.action === "split" ? draft?.revision : undefined) ?? tree.revision;
    mutate(
      { params, body: { ...change, revision } as Edit, fetch: fetchWithProgress },
      {
        onSuccess(saved) {
          queries.setQueryData(api.queryOptions("get", route, { params }).queryKey, saved);
          setHeld(undefined);
          then?.(saved as TreeRead);
        },
        // The author has been told, so a second try replaces what is there now.
        onError: (error) =>
          statusOf(error) === 409 && setHeld((old) => old && { ...old, revision: undefined }),
      },
    );
  }
  return {
    edit,
    draft: draft?.split,
    setDraft,
    pending: isPending ? variables.body.action : undefined,
  };
}

export type Editing = ReturnType<typeof useEditTree>;
