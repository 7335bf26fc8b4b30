import { Anchor, Badge, Box, ColorSwatch, Group, Text } from "@mantine/core";
import { useEffect, useMemo, useRef } from "react";
import { Link } from "react-router";

import type { Plane } from "../api/schema";
import { Brush } from "../explorer/Brush";
import { boundsOf, cellsPath, type MapRead } from "../explorer/units";
import { Panel } from "../ui/Panel";

interface Props {
  map: MapRead;
  plane: Plane;
  selected: number[];
  hovered?: number;
  /** The view that shows this plane at full size. */
  search: string;
  onHover: (unit?: number) => void;
  onSelect: (units: number[]) => void;
}

const PIXELS = Math.round(300 * devicePixelRatio);
const MOST_KEYS = 6;

/** A small plane. It is painted on a canvas because dozens of Plotly figures would lag. */
export function PlaneCard({ map, plane, selected, hovered, search, onHover, onSelect }: Props) {
  const unit = hovered ?? (selected.length === 1 ? selected[0] : undefined);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { left, bottom, width, height } = useMemo(() => boundsOf(map), [map]);
  const side = Math.max(width, height);
  const [x0, y0] = [left + (width - side) / 2, bottom + height + (side - height) / 2];

  useEffect(() => {
    const pen = canvas.current!.getContext("2d")!;
    const scale = PIXELS / side;
    pen.reset();
    pen.setTransform(scale, 0, 0, -scale, -x0 * scale, y0 * scale);
    paint(pen, map, plane, 1 / scale);
  }, [map, plane, side, x0, y0]);

  return (
    <Panel p="sm">
      <Group justify="space-between" wrap="nowrap" gap={6}>
        <Anchor
          component={Link}
          to={{ pathname: "..", search }}
          relative="path"
          size="sm"
          fw={600}
          c="inherit"
          truncate
          title={plane.column}
        >
          {plane.column}
        </Anchor>
        {!plane.on_map && (
          <Badge size="sm" flex="none" color={plane.is_target ? "atlas" : "gray"}>
            {plane.is_target ? "Target" : "Off the map"}
          </Badge>
        )}
      </Group>
      <Text size="xs" c={unit === undefined ? "dimmed" : undefined} truncate>
        {unit === undefined ? plane.title : plane.labels[unit] || "No rows"}
      </Text>
      <Box my={6}>
        <Brush
          map={map}
          frame={{ x: [x0, x0 + side], y: [y0 - side, y0] }}
          selected={selected}
          hovered={hovered}
          onHover={onHover}
          onSelect={onSelect}
        >
          <canvas
            ref={canvas}
            width={PIXELS}
            height={PIXELS}
            role="img"
            aria-label={`Plane of ${plane.column}`}
            style={{ display: "block", width: "100%" }}
          />
        </Brush>
      </Box>
      <Legend plane={plane} />
    </Panel>
  );
}

function paint(pen: CanvasRenderingContext2D, map: MapRead, plane: Plane, pixel: number) {
  const units = [...map.hits.keys()];
  pen.lineWidth = 1.5 * pixel; // A stroke in the cell's own colour closes the seams.
  for (const shade of new Set(plane.shades)) {
    const shaded = units.filter((unit) => plane.shades[unit] === shade);
    const cells = new Path2D(cellsPath(map, shaded));
    pen.fillStyle = pen.strokeStyle = plane.palette[shade] ?? "rgba(128, 138, 155, 0.14)";
    pen.fill(cells);
    if (shade >= 0) pen.stroke(cells);
  }
  const crosses = map.positions
    .filter((_, unit) => !map.hits[unit])
    .map(([x, y]) => `M${x - 0.14},${y - 0.14}l.28,.28m0,-.28l-.28,.28`);
  pen.strokeStyle = "#6b7483";
  pen.stroke(new Path2D(crosses.join("")));
}

function Legend({ plane: { ticks, legend: keys, palette } }: { plane: Plane }) {
  if (ticks.length) {
    const shift = (position: number) => (position < 0.1 ? 0 : position > 0.9 ? -100 : -50);
    return (
      <Box pos="relative" h={24}>
        <Box h={6} bdrs={3} bg={`linear-gradient(to right, ${palette.join()})`} />
        {[...new Set([ticks[0], ticks.at(-1)!])].map(({ label, position }) => (
          <Text
            key={position}
            fz={11}
            c="dimmed"
            pos="absolute"
            top={8}
            left={`${100 * position}%`}
            style={{ translate: `${shift(position)}%`, whiteSpace: "nowrap" }}
          >
            {label}
          </Text>
        ))}
      </Box>
    );
  }
  const nShown = keys.length > MOST_KEYS + 1 ? MOST_KEYS : keys.length; // "and 1 more" saves no room.
  return (
    <Group gap="0 10px" fz={11} c="dimmed">
      {keys.slice(0, nShown).map(({ label, colour }, index) => (
        <Group key={index} gap={4} wrap="nowrap" maw="100%">
          <ColorSwatch color={colour} size={8} />
          <Text inherit truncate>
            {label}
          </Text>
        </Group>
      ))}
      {keys.length > nShown && `and ${keys.length - nShown} more`}
    </Group>
  );
}
