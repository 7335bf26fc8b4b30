import { Group } from "@mantine/core";
import { Link, NavLink, useLocation, useMatch } from "react-router";

import type { AnalysisRead } from "../api/schema";
import { UsedBy } from "../schedules/UsedBy";
import { tabsOf } from "./tabs";

/** The tabs of an analysis and, under them, the views of the one that is open. */
export function ViewTabs({ analysis }: { analysis: AnalysisRead }) {
  // The query holds the selection, which the views share.
  const { search } = useLocation();
  const shown = useMatch("/analyses/:id/:view")?.params.view ?? "";
  const tabs = tabsOf(!!analysis.target);
  const open = tabs.find(({ views }) => views.some(({ path }) => path === shown));
  return (
    <div>
      <Group component="nav" aria-label="Tabs" className="tabs ruled" gap={0} wrap="nowrap" mt={-8}>
        {tabs.map(({ label, views }) => (
          <Link
            key={label}
            to={{ pathname: views[0].path || ".", search }}
            className="tab"
            title={views.length > 1 ? views.map((view) => view.label).join(", ") : undefined}
            aria-current={label === open?.label ? "page" : undefined}
          >
            {label}
          </Link>
        ))}
        <Group ml="auto" pl="md" gap="xs" wrap="nowrap">
          <UsedBy datasetId={analysis.dataset_id} analysisId={analysis.id} />
        </Group>
      </Group>
      {open && open.views.length > 1 && (
        <Group component="nav" aria-label="Views" gap={2} mt="xs" mb={-6}>
          {open.views.map(({ path, label }) => (
            <NavLink key={path} to={{ pathname: path, search }} className="view-link">
              {label}
            </NavLink>
          ))}
        </Group>
      )}
    </div>
  );
}
