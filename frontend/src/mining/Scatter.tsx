import { Box } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { type ReactNode, useCallback, useMemo } from "react";

import type { PlotAxis, Points, PlotData } from "../api/schema";
import { shorten, widthOf } from "../ui/format";
import { eachRow, Painting, type Pen, shapesOf } from "./Painting";
import { isCoded, type Scale, scaleOf, ticksOf } from "./scales";
import type { Focus } from "./useMining";
import { type Drag, usePlotDrag } from "./usePlotDrag";

interface Props {
  plots: PlotData;
  focus: Focus;
  picked?: Points;
  onDrag: (scales: Scale[], drag: Drag, isClick: boolean) => void;
  /** Marks behind the points, in SVG. */
  children: (scales: Scale[], drag?: Drag) => ReactNode;
}

const LETTER = 6.1;
const LONGEST = 16;
const FEW_CLASSES = 7;

const widest = ({ ticks, has_missing }: PlotAxis) =>
  LETTER * Math.min(LONGEST, Math.max(has_missing ? 7 : 1, ...ticks.map((t) => widthOf(t.label))));

const titleOf = ({ column, clipped }: PlotAxis) =>
  shorten(column, 36) + (clipped ? " (far values at the edge)" : "");

/** The enlarged pair. */
export function Scatter({ plots, focus: { x, y }, picked, onDrag, children }: Props) {
  const { ref, width, height } = useElementSize();
  const [xAxis, yAxis] = [plots.axes[x], plots.axes[y]];
  const left = 32 + widest(yAxis);
  const slanted = isCoded(xAxis) && (widest(xAxis) + 6) * xAxis.ticks.length > width - left;
  const bottom = height - (slanted ? 32 + 0.7 * widest(xAxis) : 42);
  const scales = useMemo(
    () => [scaleOf(xAxis, left, width - 10), scaleOf(yAxis, bottom, 6)],
    [xAxis, yAxis, left, width, bottom],
  );
  const [across, up] = scales;
  const [drag, dragged] = usePlotDrag((...done) => onDrag(scales, ...done));

  const paint = useCallback(
    (pen: Pen, points: Points) => {
      const radius = Math.min(4, Math.max(2, (0.2 * width) / Math.sqrt(points.rows.length)));
      const shapes = shapesOf(plots.classes).map((shape) => new Path2D(shape));
      const [size, ratio] = [radius * devicePixelRatio, devicePixelRatio];
      pen.globalAlpha = points.rows.length > 500 ? 0.72 : 0.88;
      eachRow(pen, points, plots.classes, (row) => {
        const at = [across.pixel(points.places[x][row]), up.pixel(points.places[y][row])];
        pen.setTransform(size, 0, 0, size, at[0] * ratio, at[1] * ratio);
        pen.fill(shapes[points.classes[row]]);
      });
    },
    [plots.classes, across, up, x, y, width],
  );

  return (
    <Box ref={ref} className="canvas-frame">
      {width > 0 && (
        <>
          <svg aria-hidden>
            {ticksOf(up, isCoded(yAxis) ? 12 : 26).map(({ label, at }) => (
              <g key={at} transform={`translate(${left} ${at})`}>
                <line x2={width - 10 - left} />
                <text x={-7} dy=".34em" textAnchor="end">
                  {shorten(label, LONGEST)}
                </text>
              </g>
            ))}
            {ticksOf(across, slanted ? 15 : widest(xAxis) + 6).map(({ label, at }) => (
              <g key={at} transform={`translate(${at} ${bottom})`}>
                <line y2={6 - bottom} />
                <text
                  transform={slanted ? "translate(4 12) rotate(-42)" : "translate(0 17)"}
                  textAnchor={slanted ? "end" : "middle"}
                >
                  {shorten(label, LONGEST)}
                </text>
              </g>
            ))}
            <text className="name" x={(left + width) / 2} y={height - 4} textAnchor="middle">
              {titleOf(xAxis)}
            </text>
            <text
              className="name"
              transform={`translate(12 ${bottom / 2}) rotate(-90)`}
              textAnchor="middle"
            >
              {titleOf(yAxis)}
            </text>
            {children(scales, drag)}
          </svg>
          <Painting {...{ width, height, picked, paint }} points={plots.points} />
          <svg
            className="draggable"
            role="img"
            aria-label={`${yAxis.column} against ${xAxis.column}`}
            ref={dragged}
          >
            {plots.classes.length > FEW_CLASSES && (
              <ClassNames {...{ plots, x, y, scales }} points={picked ?? plots.points} />
            )}
          </svg>
        </>
      )}
    </Box>
  );
}

/** Colours alone cannot tell many classes apart, so each is named over its middle row if it fits. */
function ClassNames(props: {
  plots: PlotData;
  points: Points;
  x: number;
  y: number;
  scales: Scale[];
}) {
  const { plots, points, x, y, scales } = props;
  const names = useMemo(() => {
    const placed: { code: number; text: string; left: number; top: number }[] = [];
    const bySize = [...plots.classes.entries()].sort(([, a], [, b]) => b.rows - a.rows);
    for (const [code, { label }] of bySize) {
      const rows = [...points.classes.keys()].filter((row) => points.classes[row] === code);
      if (!rows.length) continue;
      const [xs, ys] = [x, y].map((axis, side) =>
        rows.map((row) => scales[side].pixel(points.places[axis][row])),
      );
      const [midX, midY] = [xs, ys].map((all) => [...all].sort((a, b) => a - b)[all.length >> 1]);
      const gaps = xs.map((at, n) => Math.hypot(at - midX, ys[n] - midY));
      const nearest = gaps.indexOf(Math.min(...gaps));
      const [left, top] = [xs[nearest], ys[nearest] - 9];
      const text = shorten(label, LONGEST);
      const clashes = placed.some(
        (other) =>
          Math.abs(other.top - top) < 12 &&
          Math.abs(other.left - left) < 4 * widthOf(other.text + text) + 2,
      );
      if (!clashes) placed.push({ code, text, left, top });
    }
    return placed;
  }, [plots, points, x, y, scales]);
  return names.map(({ code, text, left, top }) => (
    <text key={code} className="name haloed" x={left} y={top} dy=".34em" textAnchor="middle">
      {text}
    </text>
  ));
}
