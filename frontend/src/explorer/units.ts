import { polygonContains } from "d3-polygon";
import type { MethodResponse } from "openapi-react-query";

import type { api } from "../api/client";

export type MapRead = MethodResponse<typeof api, "get", "/analyses/{analysis_id}/map">;

const MAX_UNITS = 10_000;

/** Write units as the API takes them: `3,10-14`. */
export function toRanges(units: number[]) {
  const runs: [number, number][] = [];
  for (const unit of [...new Set(units)].sort((a, b) => a - b)) {
    if (runs.at(-1)?.[1] === unit - 1) runs.at(-1)![1] = unit;
    else runs.push([unit, unit]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

export const fromRanges = (ranges: string) =>
  ranges.split(",").flatMap((run) => {
    const [first, last = first] = run.split("-").map(Number);
    return Array.from({ length: Math.min(last - first + 1, MAX_UNITS) }, (_, n) => first + n);
  });

const corner = (map: MapRead, unit: number, index: number) =>
  map.corners[index % map.corners.length].map((offset, axis) =>
    (map.positions[unit][axis] + offset).toFixed(3),
  );

/** An SVG path of some units' cells, in the map's coordinates. */
export const cellsPath = (map: MapRead, units: number[]) =>
  units.map((unit) => `M${map.corners.map((_, k) => corner(map, unit, k)).join("L")}Z`).join("");

/** An SVG path of the sides that part some units from the rest. */
export function borderPath(map: MapRead, units: number[]) {
  const inside = new Set(units);
  const sides = (unit: number) =>
    map.neighbours[unit].map((other, k) =>
      inside.has(other) ? "" : `M${corner(map, unit, k)}L${corner(map, unit, k + 1)}`,
    );
  return units.flatMap(sides).join("");
}

export function boundsOf({ positions }: MapRead) {
  const [xs, ys] = [0, 1].map((axis) => positions.map((position) => position[axis]));
  const [left, bottom] = [Math.min(...xs) - 0.65, Math.min(...ys) - 0.65];
  return {
    left,
    bottom,
    width: Math.max(...xs) + 0.65 - left,
    height: Math.max(...ys) + 0.65 - bottom,
  };
}

/** The unit whose cell holds a point, if any does. */
export function unitAt({ positions }: MapRead, x: number, y: number) {
  const distances = positions.map(([unitX, unitY]) => Math.hypot(unitX - x, unitY - y));
  const least = Math.min(...distances);
  return least < 0.71 ? distances.indexOf(least) : undefined;
}

/** The units whose centres lie inside a polygon. */
export const unitsIn = ({ positions }: MapRead, polygon: [number, number][]) =>
  positions.flatMap(([x, y], unit) => (polygonContains(polygon, [x, y]) ? [unit] : []));

/** The neighbour that lies most nearly in a direction. On a tie, steps alternate to stay in line. */
export function step(map: MapRead, unit: number, [dx, dy]: number[]) {
  const [x, y] = map.positions[unit];
  const lead = (other: number) => {
    const [toX, toY] = map.positions[other];
    return (toX - x) * dx + (toY - y) * dy - (Math.floor(toX) === Math.floor(x) ? 0 : 0.01);
  };
  const ahead = map.neighbours[unit].filter((other) => other >= 0 && lead(other) > 0.4);
  return ahead.sort((a, b) => lead(b) - lead(a))[0] ?? unit;
}
