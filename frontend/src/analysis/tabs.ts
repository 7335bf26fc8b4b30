import type { ComponentType } from "react";

import { CrosstabTab } from "../crosstab/CrosstabTab";
import { SurvivalTab } from "../crosstab/SurvivalTab";
import { MapTab } from "../explorer/MapTab";
import { UnusualTab } from "../explorer/RowsPanel";
import { HierarchiesTab } from "../hierarchies/HierarchiesTab";
import { MetricsTab } from "../metrics/MetricsTab";
import { PlotsTab } from "../mining/PlotsTab";
import { TreeTab } from "../mining/TreeTab";
import { PlanesTab } from "../planes/PlanesTab";
import { ScoreTab } from "../scoring/ScoreTab";
import { SegmentsTab } from "../segments/SegmentsTab";
import { SelectionTab } from "../selection/SelectionTab";

interface Tab {
  path: string;
  label: string;
  Component: ComponentType;
  needsTarget?: boolean;
}

/** The views of a finished analysis. */
export const TABS: Tab[] = [
  { path: "", label: "Map", Component: MapTab },
  { path: "segments", label: "Segments", Component: SegmentsTab },
  { path: "table", label: "Side by side", Component: CrosstabTab },
  { path: "survival", label: "Survival", Component: SurvivalTab },
  { path: "planes", label: "Planes", Component: PlanesTab },
  { path: "plots", label: "Plots", Component: PlotsTab },
  { path: "tree", label: "Tree", Component: TreeTab, needsTarget: true },
  { path: "unusual", label: "Unusual rows", Component: UnusualTab },
  { path: "columns", label: "Columns", Component: SelectionTab },
  { path: "hierarchies", label: "Hierarchies", Component: HierarchiesTab },
  { path: "metrics", label: "Metrics", Component: MetricsTab },
  { path: "score", label: "Score", Component: ScoreTab },
];
