import { Autocomplete, Button, Group, Table, Text } from "@mantine/core";
import { useState } from "react";

import { requestWithColumns, useAnalysis, useStart } from "../analysis/useAnalysis";
import type { HierarchyView } from "../api/schema";
import { number } from "../ui/format";
import { Pager } from "../ui/Pager";

const LEVELS = ["Group", "Supergroup"];
const PAGE = 50;

/** Edit a hierarchy as rows of value, group, supergroup, and train a new map with it. */
export function Regroup({ view: { hierarchy, groups } }: { view: HierarchyView }) {
  const { analysis } = useAnalysis();
  const { start, isPending } = useStart("/hierarchies");
  const [rows, setRows] = useState(groups);
  const [offset, setOffset] = useState(0);
  const names = LEVELS.map((_, level) =>
    [...new Set(rows.map((row) => row[level + 1]))].filter(Boolean),
  );

  // A group lies in one supergroup: joining a group moves a value there, and so does moving a peer.
  function setGroup(index: number, group: string) {
    const peer = rows.find((row, other) => other !== index && group && row[1] === group);
    setRows(rows.with(index, [rows[index][0], group, (peer ?? rows[index])[2]]));
  }
  function setSupergroup(index: number, supergroup: string) {
    const moves = (row: string[]) => row === rows[index] || (row[1] && row[1] === rows[index][1]);
    setRows(rows.map((row) => (moves(row) ? row.with(2, supergroup) : row)));
  }

  function retrain() {
    const request = requestWithColumns(analysis, analysis.columns);
    start({
      ...request,
      hierarchies: { ...request.hierarchies, [hierarchy.column]: rows },
      start_from: analysis.id,
      name: `Regrouped ${hierarchy.column}`.slice(0, 200),
    });
  }

  return (
    <>
      <Text size="sm" c="dimmed" mb="sm">
        Give values that belong together the same group, and related groups the same supergroup. An
        empty cell leaves a value by itself.
      </Text>
      <Table verticalSpacing={4}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Value</Table.Th>
            <Table.Th ta="right">Rows</Table.Th>
            {LEVELS.map((level) => (
              <Table.Th key={level}>{level}</Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.slice(offset, offset + PAGE).map(([value, ...path], index) => (
            <Table.Tr key={value}>
              <Table.Td style={{ overflowWrap: "anywhere" }}>{value}</Table.Td>
              <Table.Td ta="right" c="dimmed">
                {number(hierarchy.counts[hierarchy.labels.indexOf(value)])}
              </Table.Td>
              {[setGroup, setSupergroup].map((set, level) => (
                <Table.Td key={level}>
                  <Autocomplete
                    size="xs"
                    aria-label={`${LEVELS[level]} of ${value}`}
                    data={names[level]}
                    filter={({ options }) => options}
                    value={path[level]}
                    onChange={(name) => set(offset + index, name)}
                  />
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Pager page={{ total: rows.length, limit: PAGE, offset }} onChange={setOffset} />
      <Group justify="end" mt="md">
        <Button loading={isPending} onClick={retrain}>
          Train a new map with these groups
        </Button>
      </Group>
    </>
  );
}
