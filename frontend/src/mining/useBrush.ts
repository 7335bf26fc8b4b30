import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, queries, reportError } from "../api/client";
import type { PickRequest } from "../api/schema";
import { toRanges } from "../explorer/units";
import { FOLLOWING, useSelectedUnits, useView } from "../explorer/useView";
import { useColouringCut, useNode } from "./useMining";

type Brush = Pick<PickRequest, "ranges" | "classes">;

const ROUTE = "/analyses/{analysis_id}/plots/pick";

/**
 * The picked rows. A brush selects the units that hold its rows, and lasts until the map's
 * selection changes; from then on, the rows of the selected units are the picked ones.
 */
export function useBrush() {
  const params = { path: useAnalysis().path, query: { count: useColouringCut() } };
  const view = useView();
  const { at } = useNode();
  const units = useSelectedUnits();
  const [held, setHeld] = useState<{ brush: Brush; node: number; units: string[] }>();
  const brush =
    held?.node === at.node && held.units.includes(toRanges(units)) ? held.brush : undefined;
  const active = !!brush || units.length > 0;
  const body = { ...at, ...(brush ?? { units }) };
  const { data } = api.useQuery("post", ROUTE, { params, body }, { ...FOLLOWING, enabled: active });
  // The address changes a moment after the state, so until then a brush answers to both selections.
  if (held?.units[1] === toRanges(units)) setHeld({ ...held, units: held.units.slice(1) });

  function set(changes: Brush) {
    const { ranges = [], classes } = { ...brush, ...changes };
    if (!ranges.length && !classes?.length) return clear();
    const next = { ranges, classes: classes?.length ? classes : null };
    const request = api.queryOptions("post", ROUTE, { params, body: { ...at, ...next } });
    queries.fetchQuery(request).then((picked) => {
      setHeld({ brush: next, node: at.node, units: [units, picked.units].map(toRanges) });
      view.selectUnits(picked.units);
    }, reportError);
  }
  function clear() {
    setHeld(undefined);
    view.selectUnits([]);
  }
  const [ranges, classes] = [brush?.ranges ?? [], brush?.classes ?? []];
  return { picked: active ? data : undefined, ranges, classes, set, clear };
}
