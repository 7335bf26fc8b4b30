import { Box, Select } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { useCallback, useMemo, useState } from "react";

import type { Points, PlotData } from "../api/schema";
import { percent, shorten } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Painting, paintSmall, type Pen } from "./Painting";
import { scaleOf } from "./scales";
import type { Focus } from "./useMining";

const SIZES = [4, 6, 8, 12];
const NAME = 18;
const RANKED = 5;

interface Props {
  plots: PlotData;
  focus: Focus;
  picked?: Points;
}

/** Every pair of the columns that come first in the ranked pairs. A click enlarges one. */
export function Matrix({ plots, focus, picked }: Props) {
  const { ref, width, height } = useElementSize();
  const total = plots.axes.length;
  const [chosen, setChosen] = useState<number>();
  const size = Math.min(total, chosen ?? (innerWidth > 1600 ? 8 : 6));
  // Names stand on the diagonal, and run on into the empty half.
  const [wide, tall] = [width - 80, height - NAME].map((room) => Math.max(2, room / (size - 1)));
  const [w, h] = [Math.min(wide, 1.4 * tall), Math.min(tall, 1.4 * wide)];

  const { shown, cells } = useMemo(() => {
    const leading = [...new Set(plots.pairs.flatMap(({ x, y }) => [x, y]))].slice(0, size);
    const shown = leading.map((name) => plots.axes.findIndex((axis) => axis.column === name));
    const cells = plots.pairs.flatMap((pair, rank) => {
      const [column, row] = [pair.x, pair.y].map((n) => leading.indexOf(n)).sort((a, b) => a - b);
      const [left, top] = [column * w, NAME + (row - 1) * h];
      return column < 0 ? [] : [{ ...pair, rank, axes: [shown[column], shown[row]], left, top }];
    });
    return { shown, cells };
  }, [plots, size, w, h]);

  const paint = useCallback(
    (pen: Pen, points: Points) => {
      for (const { axes, left, top } of cells) {
        const across = scaleOf(plots.axes[axes[0]], left + 3, left + w - 4);
        const up = scaleOf(plots.axes[axes[1]], top + h - 4, top + 3);
        paintSmall(pen, points, plots.classes, axes, [across, up]);
      }
    },
    [plots, cells, w, h],
  );

  const sizes = [...SIZES.filter((each) => each < total), total].map((each) => ({
    value: String(each),
    label: `${each < total ? "Best" : "All"} ${each} columns`,
  }));
  return (
    <Panel
      p="md"
      className="panel filled"
      title="Scatter matrix"
      actions={
        <Select
          size="xs"
          w={140}
          aria-label="Columns in the matrix"
          data={sizes}
          value={String(size)}
          onChange={(value) => setChosen(Number(value))}
        />
      }
    >
      <Box ref={ref} className="canvas-frame">
        <Painting {...{ width, height, picked, paint }} points={plots.points} />
        <svg role="img" aria-label="Scatter matrix">
          {cells.map(({ axes, left, top, rank, separation }) => {
            const [x, y] = axes.map((axis) => plots.axes[axis].column);
            return (
              <g key={rank} transform={`translate(${left} ${top})`}>
                <rect
                  className="cell"
                  data-focus={
                    axes.includes(focus.x) && axes.includes(focus.y) && focus.x !== focus.y
                  }
                  {...{ x: 0.5, y: 0.5, rx: 3 }}
                  width={w - 2}
                  height={h - 2}
                  onClick={() => focus.set(x, y)}
                >
                  <title>{`${y} against ${x}: ${percent(separation)} separation, rank ${rank + 1}`}</title>
                </rect>
                {rank < RANKED && w > 36 && (
                  <text className="name haloed rank" x={4} y={13}>
                    {rank + 1}
                  </text>
                )}
              </g>
            );
          })}
          {shown.map((axis, slot) => (
            <text key={axis} className="name" x={slot * w + 3} y={NAME + slot * h - 7}>
              {shorten(plots.axes[axis].column, Math.floor((width - slot * w) / 6.6))}
            </text>
          ))}
        </svg>
      </Box>
    </Panel>
  );
}
