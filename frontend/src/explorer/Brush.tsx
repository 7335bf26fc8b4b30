import { type PointerEvent, type ReactNode, useMemo, useRef, useState } from "react";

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
  lasso?: boolean;
  onSelect: (units: number[]) => void;
  onHover?: (unit?: number) => void;
  /** A picture of the map. */
  children: ReactNode;
}

const CLICK_PIXELS = 5;

/** Select units by click or lasso. The selection is an overlay, so the picture is never redrawn. */
export function Brush({ map, frame, selected, hovered, lasso = true, ...props }: Props) {
  const overlay = useRef<SVGSVGElement>(null);
  const gesture = useRef<{ x: number; y: number; points: number[][] }>(undefined);
  const [trail, setTrail] = useState("");
  const holes = useMemo(() => cellsPath(map, selected), [map, selected]);
  const border = useMemo(() => borderPath(map, selected), [map, selected]);

  function pointOf({ clientX, clientY }: PointerEvent) {
    const toMap = overlay.current?.querySelector("g")!.getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toMap);
    return [x, y] as [number, number];
  }

  function start(event: PointerEvent) {
    const onPicture = (event.target as Element).closest(".nsewdrag, canvas");
    if (!frame || !onPicture || event.button) return;
    gesture.current = { x: event.clientX, y: event.clientY, points: [pointOf(event)] };
    if (lasso) event.currentTarget.setPointerCapture(event.pointerId);
  }

  function move(event: PointerEvent) {
    props.onHover?.(unitAt(map, ...pointOf(event)));
    if (!gesture.current || !lasso) return;
    const { x, y, points } = gesture.current;
    if (points.length === 1 && Math.hypot(event.clientX - x, event.clientY - y) < CLICK_PIXELS)
      return;
    points.push(pointOf(event));
    setTrail(`M${points.join("L")}Z`);
  }

  function finish(event: PointerEvent) {
    const points = gesture.current?.points;
    forget();
    if (!points) return;
    const units =
      points.length > 1 ? unitsIn(map, points) : [unitAt(map, ...pointOf(event)) ?? []].flat();
    const again = units.every((unit) => selected.includes(unit));
    if (!event.shiftKey) props.onSelect(again && selected.length === 1 ? [] : units);
    else
      props.onSelect(
        again ? selected.filter((unit) => !units.includes(unit)) : [...selected, ...units],
      );
  }

  function forget() {
    gesture.current = undefined;
    setTrail("");
  }

  const [[left, right], [bottom, top]] = frame ? [frame.x, frame.y] : [[], []];
  const outline = border + borderPath(map, hovered === undefined ? [] : [hovered]);
  return (
    <div
      className="brush"
      onPointerDown={start}
      onPointerMove={move}
      onPointerUp={finish}
      onPointerLeave={() => {
        forget();
        props.onHover?.(undefined);
      }}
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
