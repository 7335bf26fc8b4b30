import { Group, Text, UnstyledButton } from "@mantine/core";

import type { PlotData } from "../api/schema";
import { count, number } from "../ui/format";
import { shapesOf } from "./Painting";

interface Props {
  plots: PlotData;
  /** The classes that stand out. */
  chosen?: number[];
  onChoose: (classes: number[]) => void;
}

const FEW = 8;

/** The classes among the node's rows. A click makes one stand out. */
export function Legend({ plots: { classes, coloured_by }, chosen = [], onChoose }: Props) {
  const shapes = shapesOf(classes);
  return (
    <Group gap={2} role="group" aria-label="Colours" className="class-key">
      <Text size="xs" fw={600} mr={6}>
        {coloured_by}
      </Text>
      {classes.map(({ label, colour, rows }, code) => {
        const on = chosen.includes(code);
        return (
          rows > 0 && (
            <UnstyledButton
              key={code}
              className="choice"
              title={`${label}: ${count(rows, "row")}`}
              aria-pressed={on}
              onClick={() => onChoose(on ? chosen.filter((c) => c !== code) : [...chosen, code])}
            >
              <svg viewBox="-1.4 -1.4 2.8 2.8" width={12} height={12} aria-hidden>
                <path d={shapes[code]} fill={colour} />
              </svg>
              <Text span inherit truncate>
                {label}
              </Text>
              {classes.length <= FEW && (
                <Text span inherit c="dimmed">
                  ({number(rows)})
                </Text>
              )}
            </UnstyledButton>
          )
        );
      })}
    </Group>
  );
}
