import { createBrowserRouter } from "react-router";

import { AnalysisPage } from "./analysis/AnalysisPage";
import { TABS } from "./analysis/tabs";
import { DatasetPage } from "./dataset/DatasetPage";
import { HomePage } from "./home/HomePage";
import { ComparisonPage } from "./metrics/ComparisonPage";
import { Crashed, NotFound } from "./shell/dead-ends";
import { Layout } from "./shell/Layout";
import { SignIn } from "./shell/SignIn";

const SCREENS = [
  { index: true, Component: HomePage },
  { path: "datasets/:datasetId", Component: DatasetPage },
  {
    path: "analyses/:analysisId",
    Component: AnalysisPage,
    children: TABS.map(({ path, Component }) => ({ path, Component })),
  },
  { path: "comparison", Component: ComparisonPage },
  { path: "*", Component: NotFound },
];

export const router = createBrowserRouter([
  { path: "sign-in", Component: SignIn },
  { Component: Layout, children: [{ ErrorBoundary: Crashed, children: SCREENS }] },
]);
