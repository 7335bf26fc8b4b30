import { useDrag } from "@mantine/hooks";
import { useRef, useState } from "react";

import { CLICK_PIXELS } from "../explorer/Brush";

export type Drag = Record<"x0" | "y0" | "x1" | "y1", number>;

/** Follow a drag across the element that takes `ref`, in its pixels. */
export function usePlotDrag(onEnd: (drag: Drag, isClick: boolean) => void) {
  const [drag, setDrag] = useState<Drag>();
  const element = useRef<Element>(null);
  const { ref } = useDrag(({ first, last, canceled, initial, xy, distance, event }) => {
    if (first) element.current = event.currentTarget as Element;
    const { x, y } = element.current!.getBoundingClientRect();
    const now = { x0: initial[0] - x, y0: initial[1] - y, x1: xy[0] - x, y1: xy[1] - y };
    setDrag(last ? undefined : now);
    if (last && !canceled) onEnd(now, Math.hypot(...distance) < CLICK_PIXELS);
  });
  return [drag, ref] as const;
}
