import type { ComponentType } from "react";

import { HierarchiesTab } from "../hierarchies/HierarchiesTab";
import { MetricsTab } from "../metrics/MetricsTab";
import { SelectionTab } from "../selection/SelectionTab";

interface Tab {
  path: string;
  label: string;
  Component: ComponentType;
  needsTarget?: boolean;
}

/** The views of a finished analysis. */
export const TABS: Tab[] = [
  { path: "columns", label: "Columns", Component: SelectionTab },
  { path: "hierarchies", label: "Hierarchies", Component: HierarchiesTab },
  { path: "metrics", label: "Metrics", Component: MetricsTab },
];
