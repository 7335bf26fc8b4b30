import "./mining.css";

import { Anchor, Box, Button, Stack, Text } from "@mantine/core";

import type { Range, PlotData } from "../api/schema";
import { MapPlot } from "../explorer/MapPlot";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { FocusPanel } from "./FocusPanel";
import { Legend } from "./Legend";
import { Matrix } from "./Matrix";
import { Parallel } from "./Parallel";
import { boxOf, rangeBetween, type Scale } from "./scales";
import { useBrush } from "./useBrush";
import { ROOT, useFocus, useNode, usePlots } from "./useMining";
import type { Drag } from "./usePlotDrag";

export function PlotsTab() {
  return (
    <Loaded query={usePlots()} height={560}>
      {(plots) => <Plots plots={plots as PlotData} />}
    </Loaded>
  );
}

const boxed = ([across, up]: Scale[], { x0, y0, x1, y1 }: Drag) => [
  rangeBetween(across, x0, x1),
  rangeBetween(up, y0, y1),
];

function Plots({ plots }: { plots: PlotData }) {
  const { picked, ranges, classes, set, clear } = useBrush();
  const { node, select } = useNode();
  const focus = useFocus(plots);
  const shared = { plots, picked: picked?.points };
  return (
    <Stack gap="sm">
      <Box>
        <Legend plots={plots} chosen={classes} onChoose={(chosen) => set({ classes: chosen })} />
        <Text size="xs" c="dimmed" mt={2}>
          {node && node.id !== ROOT && (
            <Text span inherit c="var(--mantine-color-text)">
              Only the tree’s node {node.id}, where {node.text}.{" "}
              <Anchor component="button" inherit underline="always" onClick={() => select(ROOT)}>
                Show all rows
              </Anchor>{" "}
            </Text>
          )}
          {plots.sentence}
        </Text>
      </Box>
      <Box className="mining plots">
        {plots.axes.length > 1 && <Matrix {...shared} focus={focus} />}
        <FocusPanel
          {...shared}
          focus={focus}
          hint="Drag to pick rows."
          onDrag={(scales, drag, isClick) => set({ ranges: isClick ? [] : boxed(scales, drag) })}
        >
          {(scales, drag) => (
            <BrushBox scales={scales} ranges={drag ? boxed(scales, drag) : ranges} />
          )}
        </FocusPanel>
        <Panel
          p="md"
          pb="xs"
          title="Map"
          description={
            <span role="status">
              {picked
                ? `${count(picked.rows, "row")} picked, in ${count(picked.units.length, "unit")}`
                : "Select units to pick their rows."}
            </span>
          }
          actions={
            picked && (
              <Button size="xs" variant="default" onClick={clear}>
                Clear
              </Button>
            )
          }
        >
          {/* The other layers would show the classes of held-out rows. */}
          <MapPlot layer="segments" compact height="calc(var(--tall) - 135px)" />
        </Panel>
      </Box>
      <Panel
        p="md"
        title="Parallel coordinates"
        description="Drag along an axis to pick rows, and along another to narrow them. A click frees an axis."
      >
        <Parallel {...shared} ranges={ranges} onBrush={(to) => set({ ranges: to })} />
      </Panel>
    </Stack>
  );
}

function BrushBox({ scales, ranges }: { scales: Scale[]; ranges: Range[] }) {
  const own = scales.map(({ axis }) => ranges.find(({ column }) => column === axis.column));
  return own.some(Boolean) && <rect className="stretch" {...boxOf(scales, own)} />;
}
