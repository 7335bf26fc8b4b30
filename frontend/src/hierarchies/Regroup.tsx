import { Autocomplete, Button, Group, Text } from "@mantine/core";
import { useState } from "react";

import { requestOf, useAnalysis, useStart } from "../analysis/useAnalysis";
import { INLINE_ERROR, messageOf } from "../api/client";
import type { HierarchyView } from "../api/schema";
import { type Column, DataTable } from "../ui/DataTable";
import { number } from "../ui/format";
import { Pager, usePaging } from "../ui/Pager";
import { Failure } from "../ui/states";

const LEVELS = ["Group", "Supergroup"];

/** Edit a hierarchy as rows of value, group, supergroup, and train a new map with it. */
export function Regroup({ view: { hierarchy, groups } }: { view: HierarchyView }) {
  const { analysis } = useAnalysis();
  const { start, isPending, error } = useStart("/hierarchies", INLINE_ERROR);
  const [rows, setRows] = useState(groups);
  const [{ limit, offset }, setOffset] = usePaging(25);
  const names = LEVELS.map((_, level) =>
    [...new Set(rows.map((row) => row[level + 1]))].filter(Boolean),
  );

  function setGroup(index: number, group: string) {
    setRows(rows.with(index, rows[index].with(1, group)));
  }
  // A group lies in one supergroup: joining a group moves a value there, and so does moving a peer.
  // A value joins only once its cell is left, since a name may begin with another group's.
  function settle(index: number) {
    const trimmed = rows.map(([value, ...names]) => [value, ...names.map((name) => name.trim())]);
    const [value, group] = trimmed[index];
    const peer = trimmed.find((row, other) => other !== index && group && row[1] === group);
    setRows(peer ? trimmed.with(index, peer.with(0, value)) : trimmed);
  }
  function setSupergroup(index: number, supergroup: string) {
    const moves = (row: string[]) => row === rows[index] || (row[1] && row[1] === rows[index][1]);
    setRows(rows.map((row) => (moves(row) ? row.with(2, supergroup) : row)));
  }

  function retrain() {
    // The same options on the same rows choose the same columns, by the same votes.
    const request = requestOf(analysis);
    start({
      ...request,
      hierarchies: { ...request.hierarchies, [hierarchy.column]: rows },
      start_from: analysis.id,
      keep_tree: true,
      name: `Regrouped ${hierarchy.column}`.slice(0, 200),
    });
  }

  return (
    <>
      <Text size="sm" c="dimmed" mb="sm">
        Give values that belong together the same group, and related groups the same supergroup. An
        empty cell leaves a value by itself. The new map keeps this one’s options and decision tree,
        and suggests its own segments.
      </Text>
      <DataTable
        verticalSpacing={4}
        items={rows.slice(offset, offset + limit)}
        keyOf={([value]) => value}
        columns={[
          { title: "Value", wraps: true, cell: ([value]) => value },
          {
            title: "Rows",
            right: true,
            dimmed: true,
            cell: ([value]) => number(hierarchy.counts[hierarchy.labels.indexOf(value)]),
          },
          ...[setGroup, setSupergroup].map((set, level): Column<string[]> => ({
            title: LEVELS[level],
            width: "30%",
            cell: ([value, ...groups], index) => (
              <Autocomplete
                size="xs"
                aria-label={`${LEVELS[level]} of ${value}`}
                data={names[level]}
                filter={({ options }) => options}
                value={groups[level]}
                onChange={(name) => set(offset + index, name)}
                onBlur={() => settle(offset + index)}
              />
            ),
          })),
        ]}
      />
      <Pager page={{ total: rows.length, limit, offset }} onChange={setOffset} />
      {error && <Failure title="The map was not started" message={messageOf(error)} />}
      <Group justify="end" mt="md">
        <Button loading={isPending} onClick={retrain}>
          Train a new map with these groups
        </Button>
      </Group>
    </>
  );
}
