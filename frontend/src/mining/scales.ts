import type { PlotAxis, Range } from "../api/schema";

/** The server puts missing values here, below the axis's own range of 0 to 1. */
const MISSING = -0.07;

const GUTTER = -0.11;

export const isCoded = (axis: PlotAxis) => axis.kind === "categorical" || axis.kind === "ordered";

/** An axis laid between two pixels. */
export function scaleOf(axis: PlotAxis, from: number, to: number) {
  const start = axis.has_missing ? GUTTER : 0;
  const span = axis.high - axis.low;
  const pixel = (place: number) => from + ((place - start) / (1 - start)) * (to - from);
  const place = (at: number) => start + ((at - from) / (to - from)) * (1 - start);
  return {
    axis,
    pixel,
    place,
    pixelOf: (value: number) => pixel((value - axis.low) / span),
    valueAt: (at: number) => axis.low + place(at) * span,
  };
}

export type Scale = ReturnType<typeof scaleOf>;

/** The stretch between two pixels. It is open at an end of the axis, where far values are drawn. */
export function rangeBetween(scale: Scale, ...ends: number[]): Range {
  const [low, high] = ends.sort((a, b) => scale.place(a) - scale.place(b));
  const { axis, place, valueAt } = scale;
  const range = { column: axis.column, missing: axis.has_missing && place(low) < MISSING / 2 };
  // The drag ends below the axis, so swap the ends to make a range that holds no value.
  if (place(high) < 0) return { ...range, low: axis.high, high: axis.low };
  return {
    ...range,
    low: place(low) > 0 ? valueAt(low) : null,
    high: place(high) < 1 ? valueAt(high) : null,
  };
}

/** A range's first pixel and length. */
export function spanOf(scale: Scale, range?: Partial<Range>) {
  const start = (range?.missing ?? scale.axis.has_missing) ? GUTTER : 0;
  const low = range?.low == null || range.missing ? scale.pixel(start) : scale.pixelOf(range.low);
  const high = range?.high == null ? scale.pixel(1) : scale.pixelOf(range.high);
  return [Math.min(low, high), Math.abs(high - low)];
}

/** The rectangle of a range on each of two axes. An axis without one is taken whole. */
export function boxOf(scales: Scale[], ranges: (Partial<Range> | undefined)[]) {
  const [[x, width], [y, height]] = scales.map((scale, side) => spanOf(scale, ranges[side]));
  return { x, y, width, height };
}

/** The ticks that have `room` pixels each. Common categories come first, so they win. */
export function ticksOf({ axis, pixel }: Scale, room: number) {
  const gutter = axis.has_missing ? [{ label: "missing", place: MISSING }] : [];
  const kept: { label: string; at: number }[] = [];
  for (const { label, place } of [...gutter, ...axis.ticks]) {
    const at = pixel(place);
    if (kept.every((other) => Math.abs(other.at - at) >= room)) kept.push({ label, at });
  }
  return kept;
}
