import { api, IMMUTABLE, queries } from "../api/client";
import { loadPlotly } from "../ui/plotly";

/** For a link to a map: ask for what is slowest at once, rather than after the screens above it. */
export function headStart() {
  const analysis_id = /^\/analyses\/([\w-]+)/.exec(location.pathname)?.[1];
  if (!analysis_id) return;
  const init = { params: { path: { analysis_id } } };
  void queries.prefetchQuery(api.queryOptions("get", "/analyses/{analysis_id}", init));
  void queries.prefetchQuery(
    api.queryOptions("get", "/analyses/{analysis_id}/map", init, IMMUTABLE),
  );
  loadPlotly().catch(() => {}); // The page tries again, and reports a failure.
}
