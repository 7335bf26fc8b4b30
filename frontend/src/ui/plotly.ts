import type * as PlotlyModule from "plotly.js";

type Plotly = typeof PlotlyModule;

let loading: Promise<Plotly> | undefined;

/** Load the server's copy of Plotly, the same version that built the figures. */
export function loadPlotly() {
  loading ??= new Promise<Plotly>((resolve, reject) => {
    const script = document.createElement("script");
    script.src = "/plotly.min.js";
    script.onload = () => resolve((window as unknown as { Plotly: Plotly }).Plotly);
    script.onerror = () => {
      loading = undefined;
      reject(new Error("The drawing library could not be loaded."));
    };
    document.head.append(script);
  });
  return loading;
}
