import type { Cell } from "../api/schema";
import { count, number, percent } from "../ui/format";

/** What a cell can show, by the name that the address has for it. */
export const MEASURES = {
  estimate: { label: "Mean or share", of: (cell: Cell) => cell.text },
  index: { label: "Index", of: ({ index }: Cell) => (index === null ? "–" : index.toFixed(0)) },
  total: {
    label: "Share of total",
    of: ({ share_of_total }: Cell) => (share_of_total === null ? "–" : percent(share_of_total)),
  },
  base: { label: "Base", of: (cell: Cell) => number(cell.base) },
};
export type Measure = keyof typeof MEASURES;

export const SIGNS = { higher: "▲", lower: "▼" };

export function chance(p: number) {
  if (p < 1e-300) return "< 1e-300";
  return p < 0.001 ? p.toExponential(1) : p.toPrecision(2);
}

/** All of a cell's figures, for its tooltip. */
export const detailsOf = (cell: Cell) =>
  [
    `${cell.text}, from ${count(cell.base, "row")}`,
    cell.index !== null && `Index ${MEASURES.index.of(cell)}`,
    cell.share_of_total !== null && `${MEASURES.total.of(cell)} of the total`,
    cell.p_value !== null && `Adjusted p: ${chance(cell.p_value)}`,
  ]
    .filter(Boolean)
    .join("\n");
