import { Paper, Text } from "@mantine/core";

import type { Rule } from "../api/schema";
import { percent } from "../ui/format";
import { Note } from "../ui/text";

export function Conditions({ conditions }: Pick<Rule, "conditions">) {
  return conditions.map(({ text }, index) => (
    <Text key={index} size="sm" fw={520}>
      <Text span inherit c="dimmed" fw={400}>
        {index ? "and " : "If "}
      </Text>
      {text}
    </Text>
  ));
}

export function RuleText({ rule }: { rule: Rule }) {
  return (
    <Paper bg="var(--wash)" radius="md" px="sm" py="xs" role="note" aria-label="Rule">
      <Conditions {...rule} />
      <Note mt={2}>
        This rule covers {percent(rule.coverage)} of the segment, with {percent(rule.precision)}{" "}
        precision.
      </Note>
    </Paper>
  );
}
