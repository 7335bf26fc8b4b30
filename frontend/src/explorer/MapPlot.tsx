import { ActionIcon, Box, Tooltip } from "@mantine/core";
import { IconHandMove, IconLasso, IconZoomReset } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import type { Layout, PlotlyHTMLElement } from "plotly.js";
import { type KeyboardEvent, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";

import { Figure, type FigureSpec } from "../ui/Figure";
import { useIsPhone } from "../ui/phone";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { Brush, type Frame } from "./Brush";
import { type MapRead, step } from "./units";
import { type LayerQuery, useMap, useMapFigureOptions, useSelectedUnits, useView } from "./useView";

const CONFIG = { scrollZoom: false, doubleClick: false } as const;
const PANNING = { ...CONFIG, scrollZoom: true };
const IN_CORNER = { orientation: "vertical", pos: "absolute", top: 0, left: 0 } as const;
const BELOW = { mb: "xs", style: { justifyContent: "center" } };
const ARROWS: Record<string, number[]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** One layer of the map. A click, a lasso or the arrow keys set the view's selection. */
export function MapPlot({ height: tall, ...query }: LayerQuery & { height: string | number }) {
  const isPhone = useIsPhone();
  const figure = useQuery(useMapFigureOptions()(query));
  // On a phone, every layer but the segments has its key under the map.
  const height = isPhone ? `min(440px, ${query.layer === "segments" ? 85 : 110}vw)` : tall;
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
  const isPhone = useIsPhone();
  const selected = useSelectedUnits();
  const [plot, setPlot] = useState<PlotlyHTMLElement>();
  const [frame, setFrame] = useState<Frame>();
  const [panning, setPanning] = useState(false);
  const cursor = useRef<number>(undefined);
  const zoom = view.get("zoom");
  const { title, caption } = (figure.layout as { meta: Record<string, string> }).meta;

  const layout = useMemo((): Partial<Layout> => {
    const [left, right, bottom, top] = zoom?.split("_").map(Number) ?? [];
    const zoomed = Number.isFinite(top) && {
      xaxis: { ...figure.layout.xaxis, range: [left, right] },
      yaxis: { ...figure.layout.yaxis, range: [bottom, top] },
    };
    return { ...zoomed, dragmode: panning && "pan" };
  }, [figure, panning, zoom]);

  const keepZoom = useEffectEvent(({ x, y }: Frame) =>
    view.set({ zoom: [...x, ...y].map((end) => end.toFixed(2)).join("_") }),
  );
  useEffect(() => {
    plot?.on("plotly_afterplot", () => setFrame(frameOf(plot)));
    plot?.on("plotly_relayouting", () => setFrame(undefined));
    plot?.on(
      "plotly_relayout",
      (changes) => "xaxis.range[0]" in changes && keepZoom(frameOf(plot)),
    );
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
        className="mantine-focus-auto map"
        tabIndex={0}
        role="application"
        aria-label="Map. Arrow keys select a unit, Shift adds to the selection, and Escape clears it."
        onKeyDown={onKeyDown}
      >
        <Brush
          map={map}
          frame={frame}
          selected={selected}
          lasso={!panning}
          onSelect={view.selectUnits}
        >
          <Figure
            figure={figure}
            name={title}
            height={height}
            layout={layout}
            config={panning ? PANNING : CONFIG}
            onReady={(drawn) => {
              setPlot(drawn);
              setFrame(frameOf(drawn));
            }}
          />
        </Brush>
        <ActionIcon.Group {...(isPhone ? BELOW : IN_CORNER)}>
          {tools.map(({ label, icon: Icon, on, act }) => (
            <Tooltip key={label} label={label} position="right">
              <ActionIcon
                variant={on ? "light" : "subtle"}
                color={on ? undefined : "gray"}
                size={isPhone ? "lg" : "md"}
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
      <Note ta="center" maw={720} mx="auto" mih={34}>
        {caption}
      </Note>
    </>
  );
}

/** Where Plotly has put the axes. Its drag layer covers exactly the plotting area. */
function frameOf(plot: PlotlyHTMLElement): Frame {
  const area = plot.querySelector<SVGRectElement>(".nsewdrag")!;
  const [left, top, width, height] = [area.x, area.y, area.width, area.height].map(
    (size) => size.baseVal.value,
  );
  const [x, y] = [plot.layout.xaxis!.range!, plot.layout.yaxis!.range!] as number[][];
  return { x, y, box: { left, top, width, height } };
}
