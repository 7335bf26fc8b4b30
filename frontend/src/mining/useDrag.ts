import { type PointerEvent, useState } from "react";

export type Drag = Record<"x0" | "y0" | "x1" | "y1", number>;

const LEAST_PIXELS = 5;

/** Follow a drag across an element, in its pixels. `onEnd` is told if it was a mere click. */
export function useDrag(onEnd: (drag: Drag, isClick: boolean) => void) {
  const [drag, setDrag] = useState<Drag>();
  function reach(event: PointerEvent) {
    const box = event.currentTarget.getBoundingClientRect();
    return { x1: event.clientX - box.left, y1: event.clientY - box.top };
  }
  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const { x1, y1 } = reach(event);
      setDrag({ x0: x1, y0: y1, x1, y1 });
    },
    onPointerMove: (event: PointerEvent) => drag && setDrag({ ...drag, ...reach(event) }),
    onPointerUp(event: PointerEvent) {
      if (!drag) return;
      const done = { ...drag, ...reach(event) };
      setDrag(undefined);
      onEnd(done, Math.hypot(done.x1 - done.x0, done.y1 - done.y0) < LEAST_PIXELS);
    },
    onPointerCancel: () => setDrag(undefined),
  };
  return { drag, handlers };
}
