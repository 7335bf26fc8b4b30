import { Group, Loader, Stack, Text } from "@mantine/core";
import { IconCircle, IconCircleCheckFilled } from "@tabler/icons-react";

import { isActive } from "../api/jobs";
import type { AnalysisRead } from "../api/schema";
import { JobProgress } from "../ui/JobProgress";
import { Panel } from "../ui/Panel";

// The job's stages, by the names that it reports.
const STAGES = {
  "Choosing columns": "The experts vote for the few columns that matter.",
  "Learning hierarchies and training the map": "Alike values are grouped, and the map grows.",
  "Placing rows": "Each row goes to its closest unit.",
  "Finding segments": "Neighbouring units are joined into groups.",
};

/** An analysis that has no map yet: its stages, or why it failed. */
export function MapProgress({ analysis: { job, options } }: { analysis: AnalysisRead }) {
  // The experts vote only where there is a target and no columns are given.
  const stages = Object.entries(STAGES).slice(options.columns || !options.target ? 1 : 0);
  const current = stages.findIndex(([name]) => name === job.stage);
  return (
    <Panel w="100%" maw={600} mx="auto" mt="xl" p="xl">
      {isActive(job) && (
        <Stack mb="xl">
          {stages.map(([name, explanation], index) => (
            <Group key={name} wrap="nowrap" align="start">
              {index < current && (
                <IconCircleCheckFilled size={22} color="var(--mantine-color-atlas-6)" />
              )}
              {index === current && <Loader size={22} />}
              {index > current && <IconCircle size={22} opacity={0.25} />}
              <div>
                <Text size="sm" fw={600} c={index > current ? "dimmed" : undefined}>
                  {name}
                </Text>
                <Text size="sm" c="dimmed">
                  {explanation}
                </Text>
              </div>
            </Group>
          ))}
        </Stack>
      )}
      <JobProgress job={job} failure="The map could not be made" />
    </Panel>
  );
}
