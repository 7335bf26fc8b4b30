import { expect, test } from "vitest";

import { borderPath, fromRanges, type MapRead, step, toRanges, unitAt, unitsIn } from "./units";

// A square map of 3 x 3, numbered by rows. Neighbours are right, up, left and down.
const units = [...Array(9).keys()];
const map = {
  positions: units.map((unit) => [unit % 3, Math.floor(unit / 3)]),
  corners: [
    [0.5, -0.5],
    [0.5, 0.5],
    [-0.5, 0.5],
    [-0.5, -0.5],
  ],
  neighbours: units.map((unit) => [
    unit % 3 < 2 ? unit + 1 : -1,
    unit < 6 ? unit + 3 : -1,
    unit % 3 > 0 ? unit - 1 : -1,
    unit > 2 ? unit - 3 : -1,
  ]),
} as MapRead;

test("units go into an address as ranges, and come back", () => {
  expect(toRanges([12, 3, 10, 11, 3, 0])).toBe("0,3,10-12");
  expect(fromRanges("0,3,10-12")).toEqual([0, 3, 10, 11, 12]);
});

test("a range that was typed by hand cannot fill the memory", () => {
  expect(fromRanges("0-99999999999")).toHaveLength(10_000);
  expect(fromRanges("9-3,x")).toEqual([]);
});

test("a lasso takes the units inside it, also when it is not convex", () => {
  const xs = [-0.5, 2.5, 2.5, 0.5, 0.5, -0.5];
  const ys = [-0.5, -0.5, 0.5, 0.5, 2.5, 2.5];
  const ell = xs.map((x, at): [number, number] => [x, ys[at]]);
  expect(unitsIn(map, ell)).toEqual([0, 1, 2, 3, 6]);
});

test("a point beside the map is in no unit", () => {
  expect(unitAt(map, 1.4, 1.4)).toBe(4);
  expect(unitAt(map, 3, 1)).toBeUndefined();
});

test("an arrow key moves to a neighbour, and stops at the edge", () => {
  expect(step(map, 4, [0, 1])).toBe(7);
  expect(step(map, 5, [1, 0])).toBe(5);
});

test("a border leaves out the sides between its units", () => {
  expect(borderPath(map, [0, 1]).match(/M/g)).toHaveLength(6);
});
