import { useEffect, useRef } from "react";

import type { PlotClass, Points } from "../api/schema";
import type { Scale } from "./scales";

export type Pen = CanvasRenderingContext2D;

interface Props {
  width: number;
  height: number;
  points: Points;
  /** These are painted over the others, which fade. */
  picked?: Points;
  /** Keep it stable: a new function repaints. */
  paint: (pen: Pen, points: Points) => void;
}

/** Rows on a 2D canvas, which is quick without a GPU. Picking repaints only the picked rows. */
export function Painting({ picked, ...props }: Props) {
  return (
    <>
      <Layer {...props} faded={!!picked} />
      {picked && <Layer {...props} points={picked} />}
    </>
  );
}

function Layer({ width, height, points, paint, faded }: Props & { faded?: boolean }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const element = canvas.current!;
    [element.width, element.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = element.getContext("2d")!;
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (width) paint(pen, points);
  }, [width, height, points, paint]);
  return <canvas ref={canvas} className="painting" data-faded={faded} style={{ width, height }} />;
}

const BATCH = 250;

/** Visit rows class by class within batches: few changes of colour, and no class buries another. */
export function eachRow(
  pen: Pen,
  points: Points,
  classes: PlotClass[],
  draw: (row: number) => void,
) {
  const key = (row: number) => Math.floor(row / BATCH) * classes.length + points.classes[row];
  let last;
  for (const row of [...points.classes.keys()].sort((a, b) => key(a) - key(b))) {
    const { colour } = classes[points.classes[row]];
    if (colour !== last) pen.fillStyle = pen.strokeStyle = last = colour;
    draw(row);
  }
}

/** Paint one pair small, with square dots, which cost least. */
export function paintSmall(
  pen: Pen,
  points: Points,
  classes: PlotClass[],
  [x, y]: number[],
  [across, up]: Scale[],
) {
  const room = Math.abs(across.pixel(1) - across.pixel(0)) / Math.sqrt(points.rows.length);
  const size = Math.min(3, Math.max(1.2, room * 0.8));
  pen.globalAlpha = 0.8;
  eachRow(pen, points, classes, (row) => {
    const [left, top] = [across.pixel(points.places[x][row]), up.pixel(points.places[y][row])];
    pen.fillRect(left - size / 2, top - size / 2, size, size);
  });
}

const SHAPES = [
  "M-1,0a1,1 0 1 0 2,0a1,1 0 1 0 -2,0",
  "M0,-1.35L1.3,1H-1.3Z",
  "M-.9,-.9h1.8v1.8h-1.8Z",
  "M0,-1.3L1.3,0L0,1.3L-1.3,0Z",
];

/** Each class's outline, about 1 in radius. Classes that share a colour differ in shape. */
export const shapesOf = (classes: PlotClass[]) =>
  classes.map(({ colour }, code) => {
    const earlier = classes.slice(0, code).filter((other) => other.colour === colour);
    return SHAPES[earlier.length % SHAPES.length];
  });
