import type { SplitEffect, PlotAxis } from "../api/schema";
import { boxOf, isCoded, type Scale } from "./scales";
import type { Drag } from "./usePlotDrag";

export type Split = SplitEffect["split"];

const SNAP = Math.tan((4 * Math.PI) / 180);
const FAR = 1e4;

export const columnsOf = (split: Split) =>
  split.type === "line" ? [split.across, split.column] : [split.column];

/** A split's number is NaN while its field holds something else. */
export const isComplete = (split: Split) => !Object.values(split).some(Number.isNaN);

/** Round to what a pixel can tell apart, so that the rule reads well. */
function rounded(value: number, { low, high }: PlotAxis) {
  const step = 10 ** Math.floor(Math.log10((high - low) / 200));
  return Number((Math.round(value / step) * step).toPrecision(15));
}

/** The split that cuts an axis at a value. */
export function cutAt(axis: PlotAxis, value: number, missing: Split["missing"] = "no"): Split {
  const { column, kind, whole, low, high } = axis;
  if (isCoded(axis)) {
    return { type: "values", column, missing, values: axis.values.filter((_, n) => n < value) };
  }
  const steps = whole || (kind === "date" && high - low > 20) ? 1 : kind === "date" ? 1440 : 0;
  const under = steps ? Math.ceil(value * steps) / steps : rounded(value, axis);
  return { type: "threshold", column, missing, under };
}

/** A stroke is a line between two numeric axes, unless it nearly follows one; otherwise a cut. */
export function splitDrawn([across, up]: Scale[], drag: Drag, missing?: Split["missing"]): Split {
  const [x0, x1] = [drag.x0, drag.x1].map(across.valueAt);
  const [y0, y1] = [drag.y0, drag.y1].map(up.valueAt);
  const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
  const steepness = Math.abs((drag.y1 - drag.y0) / (drag.x1 - drag.x0));
  const straight = steepness < SNAP || steepness > 1 / SNAP || across.axis === up.axis;
  if (straight || isCoded(across.axis) || isCoded(up.axis)) {
    return steepness > 1 ? cutAt(across.axis, x, missing) : cutAt(up.axis, y, missing);
  }
  const slope = Number(((y1 - y0) / (x1 - x0)).toPrecision(3));
  return {
    type: "line",
    column: up.axis.column,
    across: across.axis.column,
    slope,
    intercept: rounded(y - slope * x, up.axis),
    missing: missing ?? "no",
  };
}

/** A split over a scatter plot, with its "yes" side shaded. */
export function Boundary({ scales, split }: { scales: Scale[]; split: Split }) {
  const asked = ({ axis }: Scale) => columnsOf(split).includes(axis.column);
  const known = boxOf(
    scales,
    scales.map((s) => (asked(s) ? { missing: false } : undefined)),
  );
  const lanes = scales.filter((s) => asked(s) && s.axis.has_missing && split.missing === "yes");
  return (
    <>
      <svg {...known} viewBox={Object.values(known).join(" ")}>
        <path className="boundary" d={yesSide(scales, split)} />
      </svg>
      {lanes.map((lane, index) => {
        const gutter = { missing: true, high: lane.axis.low };
        const place = boxOf(
          scales,
          scales.map((scale) => (scale === lane ? gutter : undefined)),
        );
        return <rect key={index} className="boundary" style={{ stroke: "none" }} {...place} />;
      })}
    </>
  );
}

function yesSide([across, up]: Scale[], split: Split) {
  if (split.type === "line") {
    if (split.across !== across.axis.column || split.column !== up.axis.column) return "";
    const [left, right] = [-4, FAR].map((pixel) => {
      return `${pixel},${up.pixelOf(split.slope * across.valueAt(pixel) + split.intercept)}`;
    });
    return `M${left}L${right}V1e7H-4Z`;
  }
  const scale = [across, up].find(({ axis }) => axis.column === split.column);
  if (!scale) return "";
  const { values, whole, low, high } = scale.axis;
  const stretches: number[][] = [];
  if (split.type === "threshold") {
    stretches.push([2 * low - high, whole ? Math.ceil(split.under) - 0.5 : split.under]);
  } else {
    for (const [index, value] of values.entries()) {
      if (!split.values.includes(value)) continue;
      if (stretches.at(-1)?.[1] === index - 0.5) stretches.at(-1)![1] += 1;
      else stretches.push([index - 0.5, index + 0.5]);
    }
  }
  const band = ([from, to]: number[]) =>
    scale === across ? `M${from},-4V${FAR}H${to}V-4Z` : `M-4,${from}H${FAR}V${to}H-4Z`;
  return stretches.map((ends) => band(ends.map(scale.pixelOf))).join("");
}
