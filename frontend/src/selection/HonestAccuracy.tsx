import { Badge, Text } from "@mantine/core";

import type { Assessment } from "../api/schema";
import { Figure } from "../ui/Figure";
import { Panel } from "../ui/Panel";

export function HonestAccuracy({
  assessment,
  figure,
}: {
  assessment: Assessment;
  figure: unknown;
}) {
  const found = assessment.found_signal;
  return (
    <Panel
      title="How well these columns predict"
      actions={
        <Badge color={found ? "atlas" : "gray"}>{found ? "Beats chance" : "Nothing found"}</Badge>
      }
    >
      <Text size="sm" mb="xs" maw={760}>
        {assessment.verdict}
      </Text>
      {figure !== undefined && <Figure figure={figure} name="Accuracy on unseen rows" />}
    </Panel>
  );
}
