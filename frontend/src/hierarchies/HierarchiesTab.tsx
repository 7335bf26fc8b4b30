import { Text } from "@mantine/core";
import { IconBinaryTree } from "@tabler/icons-react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE } from "../api/client";
import { Pager, usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { HierarchyCard } from "./HierarchyCard";

export function HierarchiesTab() {
  const { analysis, path } = useAnalysis();
  const [paging, setOffset] = usePaging(12);
  const params = { path, query: paging };
  const query = api.useQuery("get", "/analyses/{analysis_id}/hierarchies", { params }, IMMUTABLE);
  return (
    <Loaded query={query} height={420}>
      {(page) =>
        page.total ? (
          <>
            <Text size="sm" c="dimmed">
              Values that join early go with similar rows, so the map keeps them close.
            </Text>
            <div className="masonry">
              {page.items.map((view) => (
                <HierarchyCard key={view.hierarchy.column} view={view} />
              ))}
            </div>
            <Pager page={page} onChange={setOffset} />
          </>
        ) : (
          <Panel>
            <Empty icon={IconBinaryTree} title="No hierarchies">
              {analysis.options.categories === "onehot"
                ? "This map uses 1-of-k coding, in which all values are equally far apart."
                : "Hierarchies say which values of a category are alike, and this map has no categorical column."}
            </Empty>
          </Panel>
        )
      }
    </Loaded>
  );
}
