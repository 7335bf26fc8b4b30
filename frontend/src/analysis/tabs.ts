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
import { PocketsTab } from "../pockets/PocketsTab";
import { ScoreTab } from "../scoring/ScoreTab";
import { SegmentsTab } from "../segments/SegmentsTab";
import { SelectionTab } from "../selection/SelectionTab";

interface View {
  /** Its address under the analysis's. Links are shared, so it never changes. */
  path: string;
  label: string;
  Component: ComponentType;
  needsTarget?: boolean;
}

/** The views of a finished analysis, by the tab that holds them. A tab opens on its first view. */
const TABS: Record<string, View[]> = {
  Map: [{ path: "", label: "Map", Component: MapTab }],
  Segments: [
    { path: "segments", label: "Profiles", Component: SegmentsTab },
    { path: "table", label: "Side by side", Component: CrosstabTab },
    { path: "survival", label: "Survival", Component: SurvivalTab },
  ],
  Inspect: [
    { path: "planes", label: "Planes", Component: PlanesTab },
    { path: "plots", label: "Plots", Component: PlotsTab },
    { path: "unusual", label: "Unusual rows", Component: UnusualTab },
  ],
  Predict: [
    { path: "pockets", label: "Pockets", Component: PocketsTab, needsTarget: true },
    { path: "score", label: "Score", Component: ScoreTab },
    { path: "tree", label: "Tree", Component: TreeTab, needsTarget: true },
  ],
  Method: [
    { path: "metrics", label: "Metrics", Component: MetricsTab },
    { path: "columns", label: "Columns", Component: SelectionTab },
    { path: "hierarchies", label: "Hierarchies", Component: HierarchiesTab },
  ],
};

export const VIEWS = Object.values(TABS).flat();

/** The tabs of an analysis, with the views that apply to it. A lone view gives its tab its name. */
export const tabsOf = (hasTarget: boolean) =>
  Object.entries(TABS).map(([label, all]) => {
    const views = all.filter(({ needsTarget }) => hasTarget || !needsTarget);
    return { label: views.length > 1 ? label : views[0].label, views };
  });
