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
  const { sentence, basis, held_out, is_lopsided } = tree.accuracy;
  // Where one class has most rows, most leaves predict it, and their chances are what differs.
  const about = ({ label }: TreeRule) => (is_lopsided ? tree.positive : label);
  const rules = [...tree.rules];
  if (is_lopsided) rules.sort((a, b) => b.shares[tree.positive] - a.shares[tree.positive]);
  const ruleText = (rule: TreeRule) =>
    `If ${rule.conditions.join(", and ")}, then ${about(rule)} with a chance of ${percent(rule.shares[about(rule)])}.`;
  return (
    <Box className="tree-results" data-many={tree.classes.length > 10}>
      <Panel title="How good it is" description={sentence}>
        <Loaded query={figure}>{(data) => <Figure figure={data} name="Confusion matrix" />}</Loaded>
        <Note mt="xs">{basis}</Note>
      </Panel>
      <Panel
        title="Rules"
        description="Every row meets exactly one. Scored rows get its class and chances, which come from the training rows."
        actions={<Copy text={rules.map(ruleText).join("\n")} size="xs" variant="default" />}
      >
        <DataTable
          scrollLabel="Rules"
          maxHeight={620}
          stickyHeader
          fz={13}
          verticalSpacing={6}
          items={rules}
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
            {
              title: "Then",
              cell: (rule) => (
                <span title={about(rule)}>
                  <b>{percent(rule.shares[about(rule)])}</b> {shorten(about(rule), 24)}
                </span>
              ),
            },
            {
              title: `${held_out ? "Held-out" : "Training"} rows`,
              right: true,
              cell: ({ rows }) => number(rows),
            },
            {
              title: "Actual",
              right: true,
              cell: (rule) => {
                const share = is_lopsided ? rule.rate : rule.accuracy;
                const interval = is_lopsided ? rule.rate_interval_text : rule.interval_text;
                return (
                  <>
                    {share === null ? "–" : percent(share)}
                    {interval && <Note>{interval}</Note>}
                  </>
                );
              },
            },
          ]}
        />
      </Panel>
    </Box>
  );
}
