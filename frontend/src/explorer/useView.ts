import { useMemo } from "react";
import { useSearchParams } from "react-router";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE, KEEP_LAST } from "../api/client";
import type { AnalysisRead, operations } from "../api/schema";
import { useIsPhone } from "../ui/phone";
import { fromRanges, toRanges } from "./units";

type Key =
  | "node"
  | "x"
  | "y"
  | "layer"
  | "column"
  | "value"
  | "all"
  | "zoom"
  | "units"
  | "segment"
  | "count"
  | "revision"
  | "brush"
  | "show"
  | "order"
  | "time"
  | "event"
  | "happened"
  | "find";
type Changes = Partial<Record<Key, string | number | null>>;

/** Options for what follows the view: the last answer stays up until the next arrives. */
export const FOLLOWING = { ...KEEP_LAST, staleTime: 15_000 };

/** What the user is looking at. It lives in the address, so a link restores it. */
export const useView = () => useViewOf(useAnalysis().analysis);

/** The same, for what lies outside the analysis's tabs. */
export function useViewOf(analysis: AnalysisRead) {
  const [search, setSearch] = useSearchParams();
  const get = (key: Key) => search.get(key) ?? undefined;

  function searchWith(changes: Changes) {
    // Read afresh: listeners on a plot outlive the render that made them.
    const next = new URLSearchParams(location.search);
    // A new selection of units replaces the one that the brush made.
    if ("units" in changes) next.delete("brush");
    for (const [key, value] of Object.entries(changes)) {
      if (value == null || value === "") next.delete(key);
      else next.set(key, String(value));
    }
    return next.toString();
  }
  const set = (changes: Changes) =>
    setSearch(searchWith(changes), { replace: true, preventScrollReset: true });

  const count = Number(get("count")) || undefined;
  const revision = Number(get("revision") ?? analysis.segments_revision);
  const cut = { segments_revision: revision, count };
  return {
    get,
    set,
    searchWith,
    /** A cut into this many segments, which has not been saved. */
    count,
    /**
     * The segments on screen, as the API's routes take them. A segment's number and a preview mean
     * other rows after an edit, so an address that holds either also names its revision.
     */
    cut,
    /** The layer on show, as the figure's route takes it. */
    layer: {
      layer: get("layer") ?? "segments",
      column: get("column"),
      value: get("value"),
      in_sample: !!get("all"),
    },
    /** The selection, as the API's routes take it. */
    chosen: { units: get("units"), segment: Number(get("segment")) || undefined, ...cut },
    selectUnits: (units: number[]) => set({ units: toRanges(units), segment: null }),
    selectSegment: (segment: number | null) => set({ segment, units: null, revision }),
  };
}

export function useMap() {
  const params = { path: useAnalysis().path };
  return api.useQuery("get", "/analyses/{analysis_id}/map", { params }, IMMUTABLE);
}

export type LayerQuery = NonNullable<operations["get_map_figure"]["parameters"]["query"]>;

export function useMapFigureOptions() {
  const { path } = useAnalysis();
  const { cut } = useView();
  const isPhone = useIsPhone();
  return (query: LayerQuery) => {
    // A phone has no room for a legend, and the segments are already listed beside the map.
    const compact = isPhone || query.layer === "segments" || undefined;
    return api.queryOptions(
      "get",
      "/analyses/{analysis_id}/map/figure",
      { params: { path, query: { compact, ...query, ...cut } } },
      FOLLOWING,
    );
  };
}

function useSegmentsOf(query: { segments_revision: number; count?: number }) {
  const params = { path: useAnalysis().path, query };
  return api.useQuery("get", "/analyses/{analysis_id}/segments", { params }, FOLLOWING);
}

/** The segments on screen. */
export const useSegments = () => useSegmentsOf(useView().cut);

/** The segments as they were saved, whatever is being previewed. */
export const useSavedSegments = (revision: number) =>
  useSegmentsOf({ segments_revision: revision });

/** The selected units, whether they were picked one by one or as a segment. */
export function useSelectedUnits() {
  const { units, segment } = useView().chosen;
  const size = useAnalysis().analysis.n_units!;
  const segmentOf = useSegments().data?.units;
  return useMemo(() => {
    if (units) return fromRanges(units).filter((unit) => unit < size);
    return segmentOf?.flatMap((id, unit) => (id === segment ? [unit] : [])) ?? [];
  }, [units, segment, segmentOf, size]);
}
