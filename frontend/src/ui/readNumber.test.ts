import { expect, test } from "vitest";

import { readNumber } from "./readNumber";

test.each([
  ["10,000", 10_000],
  ["1 250.5", 1250.5],
  ["1e1", 10],
  [" −.5 ", -0.5],
])("%s is a number", (typed, value) => expect(readNumber(typed)).toBe(value));

test.each(["1,5", "0,500", "10,00", "-", "", "1e999", "0x10"])("“%s” stays text", (typed) =>
  expect(readNumber(typed)).toBe(typed),
);
