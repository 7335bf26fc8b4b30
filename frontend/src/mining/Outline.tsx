import { Box, Button, Group, Text, UnstyledButton } from "@mantine/core";
import { IconArrowBackUp } from "@tabler/icons-react";
import { useEffect, useRef, useState } from "react";

import type { TreeNode, TreeRead } from "../api/schema";
import { percent } from "../ui/format";
import { HistoryMenu } from "../ui/HistoryMenu";
import { Panel } from "../ui/Panel";
import { Note } from "../ui/text";
import { BranchFacts } from "./Branch";
import { type Editing, useNode } from "./useMining";

const INDENT = 13;
const MOST_INDENT = 90;
const SMALL_TREE = 21;

/** Nodes are numbered as in a heap: the children of n are 2n and 2n + 1. */
const isUnder = (id: number, top: number): boolean =>
  id === top || (id > top && isUnder(id >> 1, top));

/** The tree, a node a line. Choosing one shows its rows. */
export function Outline(props: { tree: TreeRead; editing: Editing; canEdit: boolean }) {
  const { tree, editing, canEdit } = props;
  const { at, select } = useNode();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const options = { block: "nearest", container: "nearest" } as ScrollIntoViewOptions;
    list.current?.querySelector("[aria-pressed=true]")?.scrollIntoView(options);
  }, [at.node]);

  // A large tree starts folded. A branch unfolds once it has been visited.
  const [visited, setVisited] = useState<number[]>([]);
  if (!visited.includes(at.node)) setVisited([...visited, at.node]);
  const isOpen = (id: number) =>
    tree.nodes.length <= SMALL_TREE || id < 4 || visited.some((seen) => isUnder(seen, id));
  const shown = tree.nodes.filter(({ id }) => isOpen(id >> 1));
  function tagOf({ id, split, label }: TreeNode) {
    if (!split) {
      // Nearly every leaf would name the same class.
      if (tree.accuracy.is_lopsided && tree.classes.length === 2) return null;
      return (
        <Text span className="leaf" truncate title={`Predicts ${label}`}>
          {label}
        </Text>
      );
    }
    if (isOpen(id)) return null;
    const leaves = tree.rules.filter(({ leaf }) => isUnder(leaf, id));
    return <span className="leaf folded">{leaves.length} leaves ›</span>;
  }

  const { accuracy, training, held_out, area, is_lopsided } = tree.accuracy;
  const indent = Math.min(INDENT, MOST_INDENT / Math.max(...shown.map((node) => node.depth)));
  return (
    <Panel p="md" className="panel filled">
      <Group gap="xl" role="status" aria-label="Accuracy" wrap="nowrap">
        {is_lopsided && area ? (
          <Score
            figure={area.value.toFixed(2)}
            of={`ROC area for “${tree.positive}” on ${held_out ? "held-out" : "training"} rows`}
          />
        ) : (
          <>
            {held_out && <Score figure={percent(accuracy, 1)} of="right on held-out rows" />}
            <Score
              figure={percent(training, 1)}
              of={`${held_out ? "" : "right "}on training rows`}
              quiet={held_out}
            />
          </>
        )}
      </Group>
      <Box ref={list} className="outline" role="group" aria-label="Nodes">
        {shown.map((node) => (
          <UnstyledButton
            key={node.id}
            className="node choice"
            aria-pressed={node.id === at.node}
            onClick={() => select(node.id)}
          >
            <span
              className="guides"
              style={{ width: node.depth * indent, backgroundSize: indent }}
            />
            <BranchFacts branch={node} classes={tree.classes} tag={tagOf(node)} />
          </UnstyledButton>
        ))}
      </Box>
      <Group gap="xs">
        {canEdit && (
          <Button
            size="xs"
            variant="default"
            leftSection={<IconArrowBackUp size={15} />}
            disabled={!tree.can_undo || !!editing.pending}
            onClick={() => editing.edit({ action: "undo" })}
          >
            Undo
          </Button>
        )}
        <HistoryMenu
          part="tree"
          current={tree.revision}
          canEdit={canEdit}
          first="The tree had no splits"
          onRestore={(to) => editing.edit({ action: "restore", to })}
        />
      </Group>
    </Panel>
  );
}

function Score({ figure, of, quiet }: { figure: string; of: string; quiet?: boolean }) {
  return (
    <Box>
      <Text fz={22} fw={620} lh={1.2} c={quiet ? "dimmed" : undefined}>
        {figure}
      </Text>
      <Note>{of}</Note>
    </Box>
  );
}
