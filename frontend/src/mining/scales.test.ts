import { expect, test } from "vitest";

import type { PlotAxis } from "../api/schema";
import { rangeBetween, scaleOf, spanOf, ticksOf } from "./scales";

const axis = { column: "age", low: 20, high: 70, has_missing: false, ticks: [] };
const age = (changes: Partial<PlotAxis> = {}) => ({ ...axis, ...changes }) as PlotAxis;

test("a brush gives the same range whichever way it was drawn", () => {
  const upwards = scaleOf(age(), 100, 0);
  const range = { column: "age", low: 32.5, high: 57.5, missing: false };
  expect(rangeBetween(upwards, 25, 75)).toEqual(range);
  expect(rangeBetween(upwards, 75, 25)).toEqual(range);
  expect(spanOf(upwards, range)).toEqual([25, 50]);
});

test("a brush past an end is open, so that it takes the far values drawn there", () => {
  expect(rangeBetween(scaleOf(age(), 0, 100), 50, 120)).toMatchObject({ low: 45, high: null });
});

test("a brush over the gutter alone takes the missing values and no others", () => {
  const { missing, low, high } = rangeBetween(scaleOf(age({ has_missing: true }), 0, 111), 0, 8);
  expect(missing).toBe(true);
  expect(low).toBeGreaterThan(high!);
});

test("of two ticks that would touch, the earlier is kept", () => {
  const ticks = [0.5, 0.55, 1].map((place) => ({ label: String(place), place }));
  const kept = ticksOf(scaleOf(age({ ticks }), 0, 100), 10);
  expect(kept.map(({ label }) => label)).toEqual(["0.5", "1"]);
});
