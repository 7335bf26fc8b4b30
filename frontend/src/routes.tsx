import { createBrowserRouter } from "react-router";

import { AnalysisPage } from "./analysis/AnalysisPage";
import { VIEWS } from "./analysis/tabs";
import { DatasetPage } from "./dataset/DatasetPage";
import { HomePage } from "./home/HomePage";
import { JobsPage } from "./jobs/JobsPage";
import { ComparisonPage } from "./metrics/ComparisonPage";
import { EditPreparationPage, PreparePage } from "./prepare/PreparePage";
import { SchedulePage } from "./schedules/SchedulePage";
import { SchedulesPage } from "./schedules/SchedulesPage";
import { Crashed, NotFound } from "./shell/dead-ends";
import { Layout } from "./shell/Layout";
import { SignIn } from "./shell/SignIn";
import { ConnectionsPage } from "./sources/ConnectionsPage";
import { EditSourcePage, NewSourcePage } from "./sources/SourcePage";
import { AccountPage } from "./team/AccountPage";
import { ActivityPage } from "./team/ActivityPage";
import { TeamPage } from "./team/TeamPage";
import { UsersPage } from "./team/UsersPage";
import { WelcomePage } from "./team/WelcomePage";

const SCREENS = [
  { index: true, Component: HomePage },
  { path: "datasets/:datasetId", Component: DatasetPage },
  { path: "datasets/:datasetId/source", Component: EditSourcePage },
  { path: "datasets/:datasetId/prepare", Component: PreparePage },
  { path: "datasets/:datasetId/preparation", Component: EditPreparationPage },
  { path: "fetch", Component: NewSourcePage },
  { path: "connections", Component: ConnectionsPage },
  {
    path: "analyses/:analysisId",
    Component: AnalysisPage,
    children: VIEWS.map(({ path, Component }) => ({ path, Component })),
  },
  { path: "comparison", Component: ComparisonPage },
  { path: "schedules", Component: SchedulesPage },
  { path: "schedules/:scheduleId", Component: SchedulePage },
  { path: "jobs", Component: JobsPage },
  { path: "team", Component: TeamPage },
  { path: "activity", Component: ActivityPage },
  { path: "account", Component: AccountPage },
  { path: "users", Component: UsersPage },
  { path: "welcome", Component: WelcomePage },
  { path: "*", Component: NotFound },
];

export const router = createBrowserRouter([
  { path: "sign-in", Component: SignIn },
  { Component: Layout, children: [{ ErrorBoundary: Crashed, children: SCREENS }] },
]);
