import { Box, Button, CopyButton, Table, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import type { TreeRead, TreeRule } from "../api/schema";
import { Figure } from "../ui/Figure";
import { number, percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Condition } from "./Branch";

/** How good the tree is, and what it says. */
export function Judgement({ tree }: { tree: TreeRead }) {
  const params = { path: useAnalysis().path };
  const options = { placeholderData: keepPreviousData };
  const figure = api.useQuery("get", "/analyses/{analysis_id}/tree/figure", { params }, options);
  const { sentence, basis, held_out } = tree.accuracy;
  return (
    <Box className="judgement" data-many={tree.classes.length > 10}>
      <Panel title="Confusion matrix" description={sentence}>
        <Loaded query={figure}>{(data) => <Figure figure={data} name="Confusion matrix" />}</Loaded>
        <Text size="xs" c="dimmed" mt="xs">
          {basis}
        </Text>
      </Panel>
      <Panel
        title="Rules"
        description="Every row meets exactly one. Scored rows get its class as tree_class."
        actions={
          <CopyButton value={tree.rules.map(ruleText).join("\n")}>
            {({ copied, copy }) => (
              <Button size="xs" variant="default" onClick={copy}>
                {copied ? "Copied" : "Copy"}
              </Button>
            )}
          </CopyButton>
        }
      >
        <Box className="rules" tabIndex={0} role="group" aria-label="Rules">
          <Table stickyHeader fz={13} verticalSpacing={6}>
            <Table.Thead>
              <Table.Tr>
                <Table.Th>If</Table.Th>
                <Table.Th>Then</Table.Th>
                <Table.Th ta="right">{held_out ? "Held-out" : "Training"} rows</Table.Th>
                <Table.Th ta="right">Right</Table.Th>
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {tree.rules.map(({ leaf, conditions, label, rows, right }) => (
                <Table.Tr key={leaf}>
                  <Table.Td>
                    {conditions.map((text, index) => (
                      <div key={index}>
                        <Condition text={text} />
                      </div>
                    ))}
                  </Table.Td>
                  <Table.Td fw={600}>{label}</Table.Td>
                  <Table.Td ta="right">{number(rows)}</Table.Td>
                  <Table.Td ta="right">{rows ? percent(right / rows) : "–"}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Box>
      </Panel>
    </Box>
  );
}

const ruleText = ({ conditions, label }: TreeRule) =>
  `If ${conditions.join(", and ")}, then ${label}.`;
