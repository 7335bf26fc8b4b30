import { useMemo } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, queries, reportError } from "../api/client";
import type { PickRequest } from "../api/schema";
import { toRanges } from "../explorer/units";
import { FOLLOWING, useSelectedUnits, useView } from "../explorer/useView";
import { useColouringCut, useNode } from "./useMining";

type Brush = Pick<PickRequest, "node" | "ranges" | "classes">;

const ROUTE = "/analyses/{analysis_id}/plots/pick";

/** The brush in an address, which someone may have cut short. */
function readBrush(text = ""): Brush | undefined {
  try {
    const { node, ranges, classes } = JSON.parse(text);
    return { node, ranges: [...ranges], classes: classes && [...classes] };
  } catch {
    return undefined;
  }
}

/**
 * The picked rows. A brush selects the units that hold its rows, and stays in the address until the
 * map's selection changes; from then on, the rows of the selected units are the picked ones.
 */
export function useBrush() {
  const cut = useColouringCut();
  const params = { path: useAnalysis().path, query: cut };
  const view = useView();
  const { at } = useNode();
  const units = useSelectedUnits();
  const written = view.get("brush");
  const held = useMemo(() => readBrush(written), [written]);
  const brush = held?.node === at.node ? held : undefined;
  const active = !!brush || units.length > 0;
  const body = { ...at, ...(brush ?? { units }) };
  const { data } = api.useQuery("post", ROUTE, { params, body }, { ...FOLLOWING, enabled: active });

  function set(changes: Brush) {
    const { ranges = [], classes } = { ...brush, ...changes };
    if (!ranges.length && !classes?.length) return clear();
    const next = { node: at.node, ranges, classes: classes?.length ? classes : null };
    const request = api.queryOptions("post", ROUTE, { params, body: { ...at, ...next } });
    // Without a target the classes are segments, so the brush holds on to their revision.
    const pin = next.classes && cut && { revision: cut.segments_revision };
    queries.fetchQuery(request).then((picked) => {
      view.set({
        units: toRanges(picked.units),
        segment: null,
        brush: JSON.stringify(next),
        ...pin,
      });
    }, reportError);
  }
  const clear = () => view.selectUnits([]);
  const [ranges, classes] = [brush?.ranges ?? [], brush?.classes ?? []];
  return { picked: active ? data : undefined, ranges, classes, set, clear };
}
