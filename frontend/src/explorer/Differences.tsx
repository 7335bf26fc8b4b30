import { Box, Group, Stack, Text } from "@mantine/core";

import type { Difference } from "../api/schema";
import { percent } from "../ui/format";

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
      {notable.map(({ column, value, inside, rest, effect, on_map, bars }) => (
        <Group key={column} wrap="nowrap" gap="sm">
          <Box flex={1} miw={0}>
            <Text size="sm" lh={1.35} lineClamp={2}>
              <Text span inherit fw={580}>
                {column}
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
            </Text>
          </Box>
          <Histogram bars={bars} />
        </Group>
      ))}
    </Stack>
  );
}

/** The chosen rows in colour, over the rest in grey. */
function Histogram({ bars }: Pick<Difference, "bars">) {
  const top = Math.max(...bars.flatMap(({ inside, rest }) => [inside, rest]));
  const bar = (share: number) => ({ y: 1 - share / top, height: share / top });
  return (
    <svg
      width={88}
      height={30}
      viewBox={`0 0 ${bars.length || 1} 1`}
      preserveAspectRatio="none"
      aria-hidden
      style={{ flex: "none" }}
    >
      {bars.map(({ label, inside, rest }, x) => (
        <g key={x}>
          <title>{`${label}: ${percent(inside)} here, ${percent(rest)} elsewhere`}</title>
          <rect x={x + 0.05} width={0.9} {...bar(rest)} fill="rgba(128, 138, 155, 0.35)" />
          <rect x={x + 0.25} width={0.5} {...bar(inside)} fill="var(--mantine-color-atlas-6)" />
        </g>
      ))}
    </svg>
  );
}
