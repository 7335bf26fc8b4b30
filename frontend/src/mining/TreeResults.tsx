import { Box } from "@mantine/core";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, KEEP_LAST } from "../api/client";
import type { TreeRead, TreeRule } from "../api/schema";
import { Copy } from "../ui/buttons";
import { DataTable } from "../ui/DataTable";
import { Figure } from "../ui/Figure";
import { number, percent, shorten } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { Condition } from "./Branch";

/** How good the tree is, and what it says. */
export function TreeResults({ tree }: { tree: TreeRead }) {
  const params = { path: useAnalysis().path };

  const figure = api.useQuery("get", "/analyses/{analysis_id}/tree/figure", { params }, KEEP_LAST);
  const { sentence, basis, held_out } = tree.accuracy;
  return (
    <Box className="tree-results" data-many={tree.classes.length > 10}>
      <Panel title="Confusion matrix" description={sentence}>
        <Loaded query={figure}>{(data) => <Figure figure={data} name="Confusion matrix" />}</Loaded>
        <Note mt="xs">{basis}</Note>
      </Panel>
      <Panel
        title="Rules"
        description="Every row meets exactly one. Scored rows get its class as tree_class."
        actions={<Copy text={tree.rules.map(ruleText).join("\n")} size="xs" variant="default" />}
      >
        <DataTable
          scrollLabel="Rules"
          maxHeight={620}
          stickyHeader
          fz={13}
          verticalSpacing={6}
          items={tree.rules}
          columns={[
            {
              title: "If",
              wraps: true,
              cell: ({ conditions }) =>
                conditions.map((text, index) => (
                  <div key={index} className="condition">
                    <Condition text={text} />
                  </div>
                )),
            },
            { title: "Then", cell: ({ label }) => <b title={label}>{shorten(label, 24)}</b> },
            {
              title: `${held_out ? "Held-out" : "Training"} rows`,
              right: true,
              cell: ({ rows }) => number(rows),
            },
            {
              title: "Right",
              right: true,
              cell: ({ rows, right, interval_text }) => (
                <>
                  {rows ? percent(right / rows) : "–"}
                  {interval_text && <Note>{interval_text}</Note>}
                </>
              ),
            },
          ]}
        />
      </Panel>
    </Box>
  );
}

const ruleText = ({ conditions, label }: TreeRule) =>
  `If ${conditions.join(", and ")}, then ${label}.`;
