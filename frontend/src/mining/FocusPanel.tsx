import { Box, Group, Select, UnstyledButton } from "@mantine/core";
import { type ComponentProps, useCallback } from "react";

import type { Pair, Points, PlotData } from "../api/schema";
import { percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Note } from "../ui/text";
import { Painting, paintSmall, type Pen } from "./Painting";
import { scaleOf } from "./scales";
import { Scatter } from "./Scatter";
import type { Focus } from "./useMining";

const BEST_PAIRS = 12;
const THUMB = 56;

/** The enlarged pair, with the ways to choose it. */
export function FocusPanel({ hint, ...props }: ComponentProps<typeof Scatter> & { hint: string }) {
  const { plots, focus } = props;
  const names = plots.axes.map((axis) => axis.column);
  const [x, y] = [names[focus.x], names[focus.y]];
  const select = { size: "xs", data: names, flex: 1, maw: 220, miw: 0 };
  return (
    <Panel p="md" className="panel filled">
      <Group gap="xs" wrap="nowrap">
        <Select {...select} aria-label="Up" value={y} onChange={(to) => focus.set(x, to!)} />
        <Note flex="none">against</Note>
        <Select {...select} aria-label="Across" value={x} onChange={(to) => focus.set(to!, y)} />
      </Group>
      <Scatter {...props} />
      <Note>
        {hint} {names.length > 1 && "Below: the pairs that best part the colours."}
      </Note>
      <Box className="pairs" role="group" aria-label="Best pairs">
        {plots.pairs.slice(0, BEST_PAIRS).map((pair, rank) => (
          <Thumbnail key={rank} {...{ plots, pair, focus }} />
        ))}
      </Box>
    </Panel>
  );
}

function Thumbnail({ plots, pair, focus }: { plots: PlotData; pair: Pair; focus: Focus }) {
  const [x, y] = [pair.x, pair.y].map((name) => plots.axes.findIndex((a) => a.column === name));
  const paint = useCallback(
    (pen: Pen, points: Points) => {
      const scales = [scaleOf(plots.axes[x], 2, THUMB - 2), scaleOf(plots.axes[y], THUMB - 2, 2)];
      paintSmall(pen, points, plots.classes, [x, y], scales);
    },
    [plots, x, y],
  );
  const name = `${pair.y} against ${pair.x}: ${percent(pair.separation)} separation`;
  return (
    <UnstyledButton
      className="pair choice"
      title={name}
      aria-label={name}
      aria-pressed={[x, y].sort().join() === [focus.x, focus.y].sort().join()}
      onClick={() => focus.set(pair.x, pair.y)}
    >
      <Box pos="relative" w={THUMB} h={THUMB}>
        <Painting width={THUMB} height={THUMB} points={plots.points} paint={paint} />
      </Box>
      {percent(pair.separation)}
    </UnstyledButton>
  );
}
