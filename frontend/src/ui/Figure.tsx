import { ActionIcon, Box, Menu, useComputedColorScheme } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { Config, Data, Layout, PlotlyHTMLElement } from "plotly.js";
import { useEffect, useEffectEvent, useRef } from "react";

import { reportError } from "../api/client";
import { shorten } from "./format";
import { loadPlotly } from "./plotly";

export interface FigureSpec {
  data: Data[];
  layout: Partial<Layout>;
}

interface Props {
  /** A figure as the API sends it. */
  figure: unknown;
  /** Names the figure for screen readers and in downloads. */
  name: string;
  /** Used where the figure does not set its own height. */
  height?: number | string;
  layout?: Partial<Layout>;
  config?: Partial<Config>;
  /** Called once with the plot, to listen to its events. */
  onReady?: (plot: PlotlyHTMLElement) => void;
}

const INK = { light: "#4a5464", dark: "#b4bcc9" };
const PAPER = { light: "#ffffff", dark: "#191e26" };

const BELOW_FOLD_MS = 120;
const NARROW_PIXELS = 400;
const LETTER_PIXELS = 6.5;

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const sizeOf = (element: Element) => ({ width: element.clientWidth, height: element.clientHeight });

/** Cut the names on the vertical axis where they would leave the marks less than half the width. */
function fitted(layout: Partial<Layout>, width: number) {
  const names = layout.yaxis?.ticktext;
  if (!Array.isArray(names) || width > NARROW_PIXELS) return layout;
  const ticktext = names.map((name) => shorten(name, Math.floor(width / 2 / LETTER_PIXELS)));
  return { ...layout, yaxis: { ...layout.yaxis, ticktext } };
}

export function Figure({ figure, name, height = 320, layout, config, onReady }: Props) {
  const spec = figure as FigureSpec;
  const scheme = useComputedColorScheme();

  const target = useRef<HTMLDivElement>(null);
  const listening = useRef(false);
  const ready = useEffectEvent((plot: PlotlyHTMLElement) => onReady?.(plot));

  useEffect(() => {
    const element = target.current!;
    let current = true;
    async function draw() {
      const Plotly = await loadPlotly();
      // Each drawing holds the page up, so figures in view go first.
      if (element.getBoundingClientRect().top > innerHeight) await pause(BELOW_FOLD_MS);
      if (!current || !element.clientWidth) return;
      const plot = await Plotly.react(
        element,
        // Plotly writes zoom and selection into what it is given, and the figure is cached.
        spec.data.map((trace) => ({ ...trace })),
        {
          dragmode: false,
          ...structuredClone(fitted({ ...spec.layout, ...layout }, element.clientWidth)),
          ...sizeOf(element),
          font: { color: INK[scheme] },
          paper_bgcolor: PAPER[scheme],
        },
        { displayModeBar: false, showTips: false, ...config },
      );
      if (!listening.current) ready(plot);
      listening.current = true;
    }
    // An observer also reports the first size, which starts the first drawing.
    const observer = new ResizeObserver(() => void draw().catch(reportError));
    observer.observe(element);
    return () => {
      current = false;
      observer.disconnect();
    };
  }, [spec, layout, config, scheme]);

  useEffect(() => {
    const element = target.current!;
    return () => void loadPlotly().then((Plotly) => Plotly.purge(element));
  }, []);

  async function download(format: "svg" | "png") {
    const options = {
      format,
      filename: name,
      ...sizeOf(target.current!),
      scale: format === "png" ? 2 : 1,
    };
    await (await loadPlotly()).downloadImage(target.current!, options);
  }

  return (
    <Box pos="relative" h={spec.layout.height ?? height}>
      <Box ref={target} className="plot" pos="absolute" inset={0} role="img" aria-label={name} />
      <Menu>
        <Menu.Target>
          <ActionIcon
            className="figure-menu"
            variant="subtle"
            color="gray"
            aria-label={`Download ${name}`}
          >
            <IconDownload size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => download("svg").catch(reportError)}>SVG</Menu.Item>
          <Menu.Item onClick={() => download("png").catch(reportError)}>PNG</Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </Box>
  );
}
