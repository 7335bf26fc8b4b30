import { Box, Group, Stack, Text } from "@mantine/core";

import type { Difference } from "../api/schema";
import { count, percent, shorten } from "../ui/format";
import { ShareBars } from "../ui/ShareBars";

/** The columns that set some rows apart, largest effect first. */
export function Differences({ differences, most }: { differences: Difference[]; most: number }) {
  const notable = differences.filter((difference) => difference.notable).slice(0, most);
  if (!notable.length) {
    return (
      <Text size="sm" c="dimmed">
        No column clearly sets these rows apart.
      </Text>
    );
  }
  return (
    <Stack gap={10}>
      {notable.map(({ column, value, inside, rest, effect, on_map, left_out, bars }) => (
        <Group key={column} wrap="nowrap" gap="sm">
          <Box flex={1} miw={0}>
            <Text size="sm" lh={1.35} lineClamp={2} title={value ?? column}>
              <Text component="bdi" inherit fw={580}>
                {shorten(column, 44)}
              </Text>
              {value !== null && `: ${value}`}
            </Text>
            <Text
              size="xs"
              c="dimmed"
              title="The effect size, in standard deviations of the column"
            >
              {inside} here, {rest} elsewhere · {effect > 0 ? "+" : "−"}
              {Math.abs(effect).toFixed(1)} sd{!on_map && " · off the map"}
              {left_out > 0 && ` · without ${count(left_out, "extreme value")}`}
            </Text>
          </Box>
          <ShareBars width={88} bins={bars.map(binOf)} />
        </Group>
      ))}
    </Stack>
  );
}

const binOf = ({ label, inside, rest }: Difference["bars"][0]) => ({
  title: `${label}: ${percent(inside)} here, ${percent(rest)} elsewhere`,
  focus: inside,
  base: rest,
});
