import { api, IMMUTABLE, queries } from "../api/client";
import { loadPlotly } from "../ui/plotly";

/** Start what is slowest before any screen asks for it. */
export function headStart() {
  // Plotly takes a quarter of a second to start. A figure tries again, and reports a failure.
  const preload = () => loadPlotly().catch(() => {});
  const analysis_id = /^\/analyses\/([\w-]+)/.exec(location.pathname)?.[1];
  if (!analysis_id) return void setTimeout(preload, 200); // After the first screen is drawn.

  const init = { params: { path: { analysis_id } } };
  void queries.prefetchQuery(api.queryOptions("get", "/analyses/{analysis_id}", init));
  void queries.prefetchQuery(
    api.queryOptions("get", "/analyses/{analysis_id}/map", init, IMMUTABLE),
  );
  void preload();
}
