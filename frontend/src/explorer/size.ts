import { count, percent } from "../ui/format";

/** How large some rows are: their plain count, and their share, which row weights change. */
export function sizeText(
  { rows, share }: { rows: number; share: number },
  options: { row_weights?: string | null },
  digits?: number,
) {
  const whole = options.row_weights ? "by weight" : "of the table";
  return `${count(rows, "row")}, ${percent(share, digits)} ${whole}`;
}
