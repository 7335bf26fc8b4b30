import { Anchor, Badge, Box, ColorSwatch, Group, Text } from "@mantine/core";
import { type MouseEvent, useEffect, useMemo, useRef } from "react";
import { Link } from "react-router";

import type { Plane } from "../api/schema";
import { boundsOf, cellsPath, type MapRead, unitAt } from "../explorer/units";
import { Panel } from "../ui/Panel";

interface Props {
  map: MapRead;
  plane: Plane;
  /** The unit whose value is read out. */
  unit?: number;
  outline: string;
  /** The view that shows this plane at full size. */
  search: string;
  onHover: (unit?: number) => void;
  onPick: (unit: number, adding: boolean) => void;
}

const PIXELS = 600;
const MOST_KEYS = 6;

/** A small plane. It is painted on a canvas because dozens of Plotly figures would lag. */
export function PlaneCard({ map, plane, unit, outline, search, onHover, onPick }: Props) {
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

  function pointed(event: MouseEvent) {
    const box = event.currentTarget.getBoundingClientRect();
    const [across, down] = [event.clientX - box.left, event.clientY - box.top];
    return unitAt(map, x0 + (across / box.width) * side, y0 - (down / box.height) * side);
  }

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
      <Box
        pos="relative"
        my={6}
        style={{ cursor: "crosshair" }}
        onMouseMove={(event) => onHover(pointed(event))}
        onMouseLeave={() => onHover(undefined)}
        onClick={(event) => {
          const picked = pointed(event);
          if (picked !== undefined) onPick(picked, event.shiftKey);
        }}
      >
        <canvas
          ref={canvas}
          width={PIXELS}
          height={PIXELS}
          role="img"
          aria-label={`Plane of ${plane.column}`}
          style={{ display: "block", width: "100%" }}
        />
        <svg
          viewBox={`${x0} ${-y0} ${side} ${side}`}
          style={{ position: "absolute", inset: 0 }}
          aria-hidden
        >
          {Object.entries({ white: 3.5, black: 1.5 }).map(([ink, thickness]) => (
            <path
              key={ink}
              d={outline}
              transform="scale(1 -1)"
              fill="none"
              stroke={ink}
              strokeWidth={thickness}
              strokeLinecap="round"
              vectorEffect="non-scaling-stroke"
            />
          ))}
        </svg>
      </Box>
      <Legend plane={plane} />
    </Panel>
  );
}

function paint(pen: CanvasRenderingContext2D, map: MapRead, plane: Plane, pixel: number) {
  const units = [...map.hits.keys()];
  pen.lineWidth = 1.5 * pixel; // A stroke in the cell's own colour closes the seams.
  for (const shade of new Set(plane.shades)) {
    const cells = new Path2D(
      cellsPath(
        map,
        units.filter((unit) => plane.shades[unit] === shade),
      ),
    );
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
  return (
    <Group gap="0 10px" fz={11} c="dimmed">
      {keys.slice(0, MOST_KEYS).map(({ label, colour }, index) => (
        <Group key={index} gap={4} wrap="nowrap" maw="100%">
          <ColorSwatch color={colour} size={8} withShadow={false} flex="none" />
          <Text inherit truncate>
            {label}
          </Text>
        </Group>
      ))}
      {keys.length > MOST_KEYS && `and ${keys.length - MOST_KEYS} more`}
    </Group>
  );
}
