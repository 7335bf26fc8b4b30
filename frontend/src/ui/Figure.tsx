import { ActionIcon, Box, Menu, useComputedColorScheme } from "@mantine/core";
import { useElementSize } from "@mantine/hooks";
import { IconDownload } from "@tabler/icons-react";
import type { Config, Data, Layout, PlotlyHTMLElement } from "plotly.js";
import { useEffect, useEffectEvent, useRef } from "react";

import { reportError } from "../api/client";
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

export function Figure({ figure, name, height = 320, layout, config, onReady }: Props) {
  const spec = figure as FigureSpec;
  const scheme = useComputedColorScheme();
  const { ref: frame, ...size } = useElementSize();
  const target = useRef<HTMLDivElement>(null);
  const listening = useRef(false);
  const ready = useEffectEvent((plot: PlotlyHTMLElement) => onReady?.(plot));

  useEffect(() => {
    if (!size.width) return;
    let current = true;
    async function draw() {
      const Plotly = await loadPlotly();
      if (!current || !target.current) return;
      const plot = await Plotly.react(
        target.current,
        // Plotly writes zoom and selection into what it is given, and the figure is cached.
        spec.data.map((trace) => ({ ...trace })),
        {
          dragmode: false,
          ...structuredClone({ ...spec.layout, ...layout }),
          width: size.width,
          height: size.height,
          font: { color: INK[scheme] },
          paper_bgcolor: PAPER[scheme],
        },
        { displayModeBar: false, showTips: false, ...config },
      );
      if (!listening.current) ready(plot);
      listening.current = true;
    }
    draw().catch(reportError);
    return () => void (current = false);
  }, [spec, layout, config, scheme, size.width, size.height]);

  useEffect(() => {
    const element = target.current!;
    return () => void loadPlotly().then((Plotly) => Plotly.purge(element));
  }, []);

  async function download(format: "svg" | "png") {
    const options = { format, filename: name, ...size, scale: format === "png" ? 2 : 1 };
    await (await loadPlotly()).downloadImage(target.current!, options);
  }

  return (
    <Box ref={frame} pos="relative" h={spec.layout.height ?? height}>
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
