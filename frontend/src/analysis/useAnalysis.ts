import { useNavigate, useOutletContext } from "react-router";

import { api, type INLINE_ERROR } from "../api/client";
import type { AnalysisCreate, AnalysisRead } from "../api/schema";

/** The finished analysis that the current tab belongs to, and the path of its routes. */
export function useAnalysis() {
  const analysis = useOutletContext<AnalysisRead>();
  return { analysis, path: { analysis_id: analysis.id } };
}

/** Start an analysis and follow it. `tab` is where to look once it is done. */
export function useStart(tab = "", options?: typeof INLINE_ERROR) {
  const navigate = useNavigate();
  const { mutate, isPending, error } = api.useMutation("post", "/analyses", {
    ...options,
    onSuccess: ({ id }) => navigate(`/analyses/${id}${tab}`),
  });
  return { start: (body: AnalysisCreate) => mutate({ body }), isPending, error };
}

/** An analysis's request, to be changed. A warm start is left out: it may not suit the change. */
export const requestOf = ({ options, dataset_id, version }: AnalysisRead): AnalysisCreate => ({
  ...options,
  dataset_id,
  version,
});

/** The request that maps the same rows and held-out rows on other columns. */
export function requestWithColumns(analysis: AnalysisRead, columns: string[]): AnalysisCreate {
  const request = requestOf(analysis);
  const kept = <Value>(byColumn?: Record<string, Value> | null) =>
    Object.fromEntries(Object.entries(byColumn ?? {}).filter(([name]) => columns.includes(name)));
  return {
    ...request,
    columns,
    weights: kept(request.weights),
    hierarchies: kept(request.hierarchies),
  };
}
