import { ActionIcon, Box, Text, Tooltip, useComputedColorScheme } from "@mantine/core";
import { IconHandMove, IconLasso, IconZoomReset } from "@tabler/icons-react";
import type { Layout, PlotlyHTMLElement, Shape } from "plotly.js";
import { type KeyboardEvent, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import type { operations } from "../api/schema";
import { Figure, type FigureSpec } from "../ui/Figure";
import { Loaded } from "../ui/states";
import { borderPath, cellsPath, type MapRead, step } from "./units";
import { FOLLOWING, useMap, useSelectedUnits, useView } from "./useView";

type LayerQuery = NonNullable<operations["get_map_figure"]["parameters"]["query"]>;

const CONFIG = { scrollZoom: false, doubleClick: false } as const;
const PANNING = { ...CONFIG, scrollZoom: true };
const ARROWS: Record<string, number[]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** One layer of the map. A click, a lasso or the arrow keys set the view's selection. */
export function MapPlot({ height, ...query }: LayerQuery & { height: string | number }) {
  const params = { path: useAnalysis().path, query: { ...query, count: useView().count } };
  const figure = api.useQuery("get", "/analyses/{analysis_id}/map/figure", { params }, FOLLOWING);
  const map = useMap();
  return (
    <Loaded<unknown> query={map.data ? figure : map} height={height}>
      {() => <Selectable map={map.data!} figure={figure.data as FigureSpec} height={height} />}
    </Loaded>
  );
}

function Selectable(props: { map: MapRead; figure: FigureSpec; height: string | number }) {
  const { map, figure, height } = props;
  const view = useView();
  const selected = useSelectedUnits();
  const dark = useComputedColorScheme() === "dark";
  const [plot, setPlot] = useState<PlotlyHTMLElement>();
  const [panning, setPanning] = useState(false);
  const [gestures, setGestures] = useState(0);
  const cursor = useRef<number>(undefined);
  const zoom = view.get("zoom");
  const { title, caption } = (figure.layout as { meta: Record<string, string> }).meta;

  const layout = useMemo((): Partial<Layout> => {
    const [left, right, bottom, top] = zoom?.split("_").map(Number) ?? [];
    const zoomed = Number.isFinite(top) && {
      xaxis: { ...figure.layout.xaxis, range: [left, right] },
      yaxis: { ...figure.layout.yaxis, range: [bottom, top] },
    };
    const shapes = highlight(map, selected, dark);
    // A new revision redraws, which wipes the outline of a lasso that changed nothing.
    return { ...zoomed, shapes, dragmode: panning ? "pan" : "lasso", selectionrevision: gestures };
  }, [figure, map, selected, dark, panning, zoom, gestures]);

  const pick = useEffectEvent((points: { customdata?: unknown; data: { name?: string } }[]) => {
    const units = points
      .filter(({ data }) => data.name === "units")
      .map((p) => Number(p.customdata));
    const known = units.every((unit) => selected.includes(unit));
    const adding = (window.event as MouseEvent | undefined)?.shiftKey;
    cursor.current = units[0];
    setGestures(gestures + 1);
    if (!adding) view.selectUnits(known && selected.length === 1 ? [] : units);
    else
      view.selectUnits(
        known ? selected.filter((u) => !units.includes(u)) : [...selected, ...units],
      );
  });
  const keepZoom = useEffectEvent(({ xaxis, yaxis }: Partial<Layout>) =>
    view.set({ zoom: [...xaxis!.range!, ...yaxis!.range!].map((end) => end.toFixed(2)).join("_") }),
  );
  useEffect(() => {
    plot?.on("plotly_click", ({ points }) => pick(points));
    plot?.on("plotly_selected", (event) => event?.lassoPoints && pick(event.points));
    plot?.on("plotly_relayout", (changes) => "xaxis.range[0]" in changes && keepZoom(plot.layout));
  }, [plot]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    if (event.key === "Escape") view.selectUnits([]);
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const from = selected.includes(cursor.current!) ? cursor.current : selected[0];
    const busiest = map.hits.indexOf(Math.max(...map.hits));
    cursor.current = from === undefined ? busiest : step(map, from, ARROWS[event.key]);
    view.selectUnits(event.shiftKey ? [...selected, cursor.current] : [cursor.current]);
  }

  const tools = [
    {
      label: "Select: click or draw a lasso; Shift adds",
      icon: IconLasso,
      on: !panning,
      act: () => setPanning(false),
    },
    {
      label: "Move: drag to pan, scroll to zoom",
      icon: IconHandMove,
      on: panning,
      act: () => setPanning(true),
    },
    ...(zoom
      ? [
          {
            label: "Show the whole map",
            icon: IconZoomReset,
            on: undefined,
            act: () => view.set({ zoom: null }),
          },
        ]
      : []),
  ];
  return (
    <>
      <Box
        pos="relative"
        className="mantine-focus-auto"
        tabIndex={0}
        role="application"
        aria-label="Map. Arrow keys select a unit, Shift adds to the selection, and Escape clears it."
        onKeyDown={onKeyDown}
      >
        <Figure
          figure={figure}
          name={title}
          height={height}
          layout={layout}
          config={panning ? PANNING : CONFIG}
          onReady={setPlot}
        />
        <ActionIcon.Group orientation="vertical" pos="absolute" top={0} left={0}>
          {tools.map(({ label, icon: Icon, on, act }) => (
            <Tooltip key={label} label={label} position="right">
              <ActionIcon
                variant={on ? "light" : "subtle"}
                color={on ? undefined : "gray"}
                aria-label={label}
                aria-pressed={on}
                onClick={act}
              >
                <Icon size={17} />
              </ActionIcon>
            </Tooltip>
          ))}
        </ActionIcon.Group>
      </Box>
      <Text size="xs" c="dimmed" ta="center" maw={720} mx="auto" mih={34}>
        {caption}
      </Text>
    </>
  );
}

/** Veil the other units, and outline the selected ones. */
function highlight(map: MapRead, selected: number[], dark: boolean): Partial<Shape>[] {
  if (!selected.length) return [];
  const inside = new Set(selected);
  const others = [...map.positions.keys()].filter((unit) => !inside.has(unit));
  const [paper, ink] = dark ? ["#191e26", "#ffffff"] : ["#ffffff", "#18202c"];
  const border = borderPath(map, selected);
  return [
    {
      type: "path",
      path: cellsPath(map, others),
      fillcolor: paper,
      opacity: 0.42,
      line: { width: 0 },
    },
    { type: "path", path: border, line: { color: paper, width: 4.5 } },
    { type: "path", path: border, line: { color: ink, width: 2 } },
  ];
}
