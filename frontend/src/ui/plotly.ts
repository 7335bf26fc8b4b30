/** Plotly's cartesian build has every trace that the API sends, at a third of the full build’s size. */
export const loadPlotly = async () => (await import("plotly.js-cartesian-dist-min")).default;
