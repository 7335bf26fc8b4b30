import { Box } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useCallback, useMemo } from "react";

import type { Points, Range, PlotData } from "../api/schema";
import { shorten, widthOf } from "../ui/format";
import { eachRow, Painting, type Pen } from "./Painting";
import { isCoded, rangeBetween, scaleOf, spanOf, ticksOf } from "./scales";
import { usePlotDrag } from "./usePlotDrag";

interface Props {
  plots: PlotData;
  picked?: Points;
  ranges: Range[];
  onBrush: (ranges: Range[]) => void;
}

const HEIGHT = 340;
const TOP = 38;
const LEAST_GAP = 56;

/** Each row as a line across the columns. Ranges on several axes narrow the pick. */
export function Parallel({ plots, picked, ranges, onBrush }: Props) {
  const { ref, width } = useElementSize();
  const gap = width / plots.axes.length;
  const scales = useMemo(() => plots.axes.map((axis) => scaleOf(axis, HEIGHT - 8, TOP)), [plots]);
  const axisAt = (x: number) => Math.min(scales.length - 1, Math.floor(x / gap));
  const [drag, dragged] = usePlotDrag(({ x0, y0, y1 }, isClick) => {
    const scale = scales[axisAt(x0)];
    const others = ranges.filter(({ column }) => column !== scale.axis.column);
    onBrush(isClick ? others : [...others, rangeBetween(scale, y0, y1)]);
  });

  const paint = useCallback(
    (pen: Pen, points: Points) => {
      pen.lineWidth = 1 / devicePixelRatio; // Canvas draws one-pixel lines much faster.
      pen.globalAlpha = Math.min(0.9, (5 * devicePixelRatio) / Math.sqrt(points.rows.length));
      eachRow(pen, points, plots.classes, (row) => {
        pen.beginPath();
        scales.forEach(({ pixel }, a) => pen.lineTo((a + 0.5) * gap, pixel(points.places[a][row])));
        pen.stroke();
      });
    },
    [plots, scales, gap],
  );

  const staggered = plots.axes.some(({ column }) => widthOf(column) * 6.8 > gap);
  return (
    <Box className="sideways">
      <Box ref={ref} className="canvas-frame" h={HEIGHT} miw={LEAST_GAP * scales.length}>
        <Painting {...{ width, picked, paint }} height={HEIGHT} points={plots.points} />
        <svg className="draggable" role="img" aria-label="Parallel coordinates" ref={dragged}>
          {scales.map((scale, index) => {
            const { column } = scale.axis;
            const range =
              drag && axisAt(drag.x0) === index
                ? rangeBetween(scale, drag.y0, drag.y1)
                : ranges.find((each) => each.column === column);
            const [y, height] = spanOf(scale, range);
            const reach = staggered && index > 0 && index < scales.length - 1 ? 2 * gap : gap + 16;
            return (
              <g key={column} transform={`translate(${(index + 0.5) * gap} 0)`}>
                <text className="name" y={staggered && index % 2 ? 11 : 26} textAnchor="middle">
                  {shorten(column, Math.floor(reach / 6.8))}
                </text>
                <line className="axis" y1={TOP} y2={HEIGHT - 8} />
                {range && <rect className="stretch" x={-7} width={14} {...{ y, height }} />}
                {ticksOf(scale, isCoded(scale.axis) ? 14 : 44).map(({ label, at }) => (
                  <text key={at} className="haloed" y={at} dy=".34em" textAnchor="middle">
                    {shorten(label, Math.floor(gap / 6.2))}
                  </text>
                ))}
              </g>
            );
          })}
        </svg>
      </Box>
    </Box>
  );
}
