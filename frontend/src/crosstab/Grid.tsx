import "./crosstab.css";

import { Text } from "@mantine/core";
import type { CSSProperties } from "react";

import type { Cell, Compared, Crosstab, CrosstabLine } from "../api/schema";
import { count, number, percent } from "../ui/format";
import { Note } from "../ui/text";
import { detailsOf, type Measure, MEASURES, SIGNS } from "./cells";

const ROLES = [
  ["target", "Target", "From held-out rows"],
  ["described", "Described", "These shaped nothing, so they are tested on all rows"],
  ["mapped", "Mapped", "These shaped the segments, so they differ by design"],
] as const;

/** One column a segment, beside the total, and one row a mean or a share. */
export function Grid({ table, measure }: { table: Crosstab; measure: Measure }) {
  return (
    <div
      className="crosstab-scroll"
      role="group"
      aria-label="Segments side by side"
      tabIndex={0}
      data-few={table.segments.length <= 7 || undefined}
    >
      <table className="crosstab">
        <thead>
          <tr>
            <th scope="col" className="quiet">
              {MEASURES[measure].label}
              {measure === "estimate" && <span className="index">, then its index</span>}
            </th>
            <th scope="col">
              <Text size="sm" fw={580}>
                Total
              </Text>
              <Note>{count(table.rows, "row")}</Note>
            </th>
            {table.segments.map(({ id, name, colour, rows, share }) => (
              <th key={id} scope="col" style={{ "--segment": colour } as CSSProperties}>
                <Text size="sm" fw={580} lh={1.3} lineClamp={3} title={name}>
                  {id}. {name}
                </Text>
                <Note>
                  {number(rows)} · {percent(share)}
                </Note>
              </th>
            ))}
          </tr>
        </thead>
        {table.segments[0].sums && (
          <tbody>
            <tr className="sums quiet">
              <th scope="row">Share of the totals</th>
              <td />
              {table.segments.map(({ id, sums }) => (
                <td key={id}>{sums?.replace(/, (?=[\d.]+% of )/g, ",\n")}</td>
              ))}
            </tr>
          </tbody>
        )}
        {ROLES.map(([role, title, meaning]) => {
          const columns = table.columns.filter((column) => column.role === role);
          return (
            columns.length > 0 && (
              <tbody key={role}>
                <tr>
                  <th scope="rowgroup" className="across" colSpan={table.segments.length + 2}>
                    <Note>
                      <b>{title}.</b> {meaning}
                    </Note>
                  </th>
                </tr>
                {columns.map((column) => (
                  <Rows key={column.column} column={column} table={table} measure={measure} />
                ))}
              </tbody>
            )
          );
        })}
      </table>
    </div>
  );
}

function Rows({ column, table, measure }: { column: Compared; table: Crosstab; measure: Measure }) {
  const [first] = column.lines;
  const isMean = first.value === null;
  const name = (
    <Text component="bdi" inherit fw={580} lineClamp={3} title={column.column}>
      {column.label}
    </Text>
  );
  const figures = (line: CrosstabLine) =>
    [line.overall, ...line.cells].map((cell, place) => (
      <Value key={place} cell={cell} measure={measure} tested={column.role !== "mapped"} />
    ));
  return (
    <>
      <tr className="starts">
        {isMean ? (
          <>
            <th scope="row">{name}</th>
            {figures(first)}
          </>
        ) : (
          <th className="across" colSpan={table.segments.length + 2}>
            {name}
          </th>
        )}
      </tr>
      {!isMean &&
        column.lines.map((line) => (
          <tr key={line.value} className="value">
            <th scope="row">
              <bdi>{line.value}</bdi>
            </th>
            {figures(line)}
          </tr>
        ))}
      {column.more_values > 0 && (
        <tr className="value quiet">
          <th scope="row">and {count(column.more_values, "rarer value")}</th>
          <td colSpan={table.segments.length + 1} />
        </tr>
      )}
      {/* Where every row has a value, the heading already gives the base. */}
      {first.overall.base < table.rows && measure !== "base" && (
        <tr className="value quiet">
          <th scope="row">Base</th>
          {[first.overall, ...first.cells].map(({ base }, place) => (
            <td key={place}>
              {number(base)}
              <span className="mark" />
              {measure === "estimate" && <span className="index" />}
            </td>
          ))}
        </tr>
      )}
    </>
  );
}

function Value({ cell, measure, tested }: { cell: Cell; measure: Measure; tested: boolean }) {
  // In a tested line, only significant cells are coloured. The scale is logarithmic, so half and
  // double the overall figure get equally strong colours.
  const lean = Math.log2((cell.index ?? 100) / 100);
  const isColoured = measure !== "base" && (tested ? cell.mark : Math.abs(lean) > 0.25);
  const isAbove = cell.mark ? cell.mark === "higher" : lean > 0;
  return (
    <td
      title={detailsOf(cell)}
      data-mark={cell.mark ?? undefined}
      data-lean={isColoured ? (isAbove ? "above" : "below") : undefined}
      style={{ "--depth": `${8 + 24 * Math.min(Math.abs(lean), 1)}%` } as CSSProperties}
    >
      {MEASURES[measure].of(cell)}
      {cell.mark ? (
        <span className="mark" role="img" aria-label={`clearly ${cell.mark}`}>
          {SIGNS[cell.mark]}
        </span>
      ) : (
        <span className="mark" />
      )}
      {measure === "estimate" && <span className="index">{cell.index?.toFixed(0)}</span>}
    </td>
  );
}
