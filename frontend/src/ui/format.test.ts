import { expect, test } from "vitest";

import { bytes, count, listing, number, percent, shorten, widthOf, withClass } from "./format";

test.each([
  [0, "0"],
  [3.14159, "3.142"],
  [-1234567.8, "-1,234,568"],
  [0.00001234, "1.234e-5"],
  [2e15, "2e15"],
])("%d is written %s", (value, text) => expect(number(value)).toBe(text));

test.each([
  [0, "0%"],
  [0.469, "47%"],
  [0.0004, "0.04%"],
  [0.0027, "0.27%"],
  [0.9996, "99.96%"],
  [1, "100%"],
])("a share of %d is %s, so only none and all look like 0% and 100%", (share, text) =>
  expect(percent(share)).toBe(text),
);

test("a class that could be read as part of its figure is quoted", () => {
  const written = ["Yes", "1", ">50K", null].map((label) => withClass("92%", label));
  expect(written).toEqual(["92% Yes", "92% “1”", "92% “>50K”", "92%"]);
});

test("a list never hides just one item", () => {
  expect(listing(["a", "b", "c"], 2)).toBe("a, b and c");
  expect(listing(["a", "b", "c", "d"], 2)).toBe("a, b and 2 more");
});

test("a shortened text fits its width, and keeps characters whole", () => {
  expect(shorten("Oslo", 4)).toBe("Oslo");
  expect(shorten("Trondheim", 5)).toBe("Tron…");
  expect(shorten("😀😀😀", 4)).toBe("😀…");
  expect(widthOf(shorten("東京都渋谷区", 7))).toBe(7);
});

test("counts and sizes have their units", () => {
  expect([count(1, "row"), count(1200, "row")]).toEqual(["1 row", "1,200 rows"]);
  expect([0, 999, 1500, 3e12].map(bytes)).toEqual(["0 B", "999 B", "1.5 kB", "3000.0 GB"]);
});
