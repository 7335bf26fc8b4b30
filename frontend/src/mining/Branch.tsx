import { Box, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import type { Branch, PlotClass } from "../api/schema";
import { count, percent } from "../ui/format";

/** A condition, with the side of missing values in a quieter ink. */
export function Condition({ text }: { text: string }) {
  const [main, missing] = text.split(/(?= \(or (?:either is )?missing\)$)/);
  return (
    <>
      {main}
      <Text span inherit c="dimmed" fw={400}>
        {missing}
      </Text>
    </>
  );
}

export function ClassBar({ counts, classes }: { counts: number[]; classes: PlotClass[] }) {
  return (
    <Box component="span" className="class-bar">
      {counts.map(
        (rows, code) =>
          rows > 0 && <i key={code} style={{ flex: rows, background: classes[code].colour }} />,
      )}
    </Box>
  );
}

/** A branch's condition, and the classes of its training rows. */
export function BranchFacts(props: { branch: Branch; classes: PlotClass[]; tag?: ReactNode }) {
  const { branch, classes, tag } = props;
  const { positive } = useAnalysis().analysis;
  // Of two classes, always the same one is stated, so that branches can be compared at a glance.
  const label = classes.length === 2 && positive !== null ? positive : branch.label;
  const share = branch.shares[classes.findIndex((each) => each.label === label)];
  const rows = branch.counts.reduce((sum, each) => sum + each);
  return (
    <Box component="span" display="block" miw={0} flex={1}>
      <Text span fz={13} lh={1.3} fw={520} lineClamp={3} title={branch.text}>
        <Condition text={branch.text} />
      </Text>
      <Group component="span" gap={6} wrap="nowrap" mt={3}>
        <ClassBar counts={branch.counts} classes={classes} />
        <Text span fz={11} c="dimmed" truncate>
          {count(rows, "row")}
          {rows > 0 && `, ${percent(share)} “${label}”`}
        </Text>
        {tag}
      </Group>
    </Box>
  );
}
