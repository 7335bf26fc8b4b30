import { useDrag } from "@mantine/hooks";
import { type ReactNode, useMemo, useRef, useState } from "react";

import { borderPath, cellsPath, type MapRead, unitAt, unitsIn } from "./units";

export interface Frame {
  /** The ranges of the map's coordinates that are on show. */
  x: number[];
  y: number[];
  /** Where they are drawn, in pixels; by default over the whole of the picture. */
  box?: { left: number; top: number; width: number; height: number };
}

interface Props {
  map: MapRead;
  frame?: Frame;
  selected: number[];
  hovered?: number;
  /** Without it, drags are left to the picture, and only clicks select. */
  lasso?: boolean;
  onSelect: (units: number[]) => void;
  onHover?: (unit?: number) => void;
  /** A picture of the map. */
  children: ReactNode;
}

/** A pointer that moves less than this has clicked. */
export const CLICK_PIXELS = 5;

/** Select units by click or lasso. The selection is an overlay, so the picture is never redrawn. */
export function Brush({ map, frame, selected, hovered, lasso = true, ...props }: Props) {
  const overlay = useRef<SVGSVGElement>(null);
  const points = useRef<[number, number][]>([]);
  const [trail, setTrail] = useState("");
  const holes = useMemo(() => cellsPath(map, selected), [map, selected]);
  const border = useMemo(() => borderPath(map, selected), [map, selected]);

  function pointOf(clientX: number, clientY: number) {
    const toMap = overlay.current?.querySelector("g")!.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toMap);
    return [x, y] as [number, number];
  }

  function select(units: number[], adding: boolean) {
    const again = units.every((unit) => selected.includes(unit));
    if (!adding) props.onSelect(again && selected.length === 1 ? [] : units);
    else if (again) props.onSelect(selected.filter((unit) => !units.includes(unit)));
    else props.onSelect([...selected, ...units]);
  }

  const { ref } = useDrag(({ first, last, canceled, distance, xy, event, cancel }) => {
    if (first) {
      if (!frame || !(event.target as Element).closest(".nsewdrag, canvas")) return cancel();
      if (lasso) (event.currentTarget as Element).setPointerCapture(event.pointerId);
      points.current = [pointOf(...xy)];
    }
    const isClick = points.current.length === 1 && Math.hypot(...distance) < CLICK_PIXELS;
    if (!isClick && !lasso) return cancel();
    if (!isClick) points.current.push(pointOf(...xy));
    setTrail(last || isClick ? "" : `M${points.current.join("L")}Z`);
    if (!last || canceled) return;
    const units = isClick
      ? [unitAt(map, ...pointOf(...xy)) ?? []].flat()
      : unitsIn(map, points.current);
    select(units, event.shiftKey);
  });

  const [[left, right], [bottom, top]] = frame ? [frame.x, frame.y] : [[], []];
  const outline = border + borderPath(map, hovered === undefined ? [] : [hovered]);
  return (
    <div
      className="brush"
      ref={ref}
      onPointerMove={({ clientX, clientY }) =>
        props.onHover?.(unitAt(map, ...pointOf(clientX, clientY)))
      }
      onPointerLeave={() => props.onHover?.(undefined)}
    >
      {props.children}
      {frame && (
        <svg
          ref={overlay}
          style={frame.box}
          viewBox={`${left} ${-top} ${right - left} ${top - bottom}`}
          preserveAspectRatio="none"
          aria-hidden
        >
          <g transform="scale(1 -1)">
            {holes && (
              <path className="veil" d={`M${left},${bottom}H${right}V${top}H${left}Z${holes}`} />
            )}
            <path className="halo" d={outline} />
            <path className="outline" d={outline} />
            <path className="trail" d={trail} />
          </g>
        </svg>
      )}
    </div>
  );
}
