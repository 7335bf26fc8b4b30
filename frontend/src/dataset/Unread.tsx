import { Affix, Alert, Button, Group, Paper, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconHelpCircle } from "@tabler/icons-react";

import { isActive } from "../api/jobs";
import type { DatasetRead } from "../api/schema";
import { JobProgress } from "../ui/JobProgress";
import { Panel } from "../ui/Panel";
import { ReadingDrawer } from "./ReadingDrawer";
import { useShown } from "./useShown";

const reveal = (node: HTMLElement | null) => void node?.scrollIntoView({ block: "nearest" });

/** The latest version while it is being read, or why it could not be and how to settle that. */
export function Unread({ dataset }: { dataset: DatasetRead }) {
  const { latest, current } = dataset;
  const shown = useShown(dataset, latest);
  const [tuning, { open, close }] = useDisclosure();
  const [dismissed, { open: dismiss }] = useDisclosure();
  const stays = current ? `Version ${current.number} stays in use.` : "";
  const progress = (
    <JobProgress
      job={latest.job}
      failure={`${latest.filename} could not be read${latest.rereads ? " this way" : ""}`}
    />
  );

  if (isActive(latest.job)) {
    // It floats, so that the table under the pointer does not move.
    return current ? (
      <Affix position={{ bottom: 20, right: 20 }}>
        <Paper className="panel" shadow="md" p="md" w={340}>
          {progress}
        </Paper>
      </Affix>
    ) : (
      <Panel>{progress}</Panel>
    );
  }
  if (dismissed) return null;
  return (
    <Panel>
      <div ref={reveal} className="reveal" />
      {latest.choices.length ? (
        <Alert color="yellow" icon={<IconHelpCircle />}>
          <Text size="sm" fw={600}>
            One question about {latest.filename}
          </Text>
          <Text size="sm" mt={4}>
            {/* The last sentence names the option that the buttons set. */}
            {latest.job.error?.replace(/^(.*\.) (Set|Correct) .*$/s, "$1")}
          </Text>
        </Alert>
      ) : (
        progress
      )}
      <Group gap="xs" mt="md">
        {shown.canEdit && (
          <>
            {latest.choices.map(({ label, options }) => (
              <Button key={label} disabled={shown.isBusy} onClick={() => shown.reread(options)}>
                {label}
              </Button>
            ))}
            <Button variant="default" onClick={open}>
              Read it another way
            </Button>
          </>
        )}
        {current && (
          <Button variant="subtle" color="gray" onClick={dismiss}>
            Dismiss
          </Button>
        )}
        <Text size="sm" c="dimmed" ml="auto">
          {stays}
        </Text>
      </Group>
      {tuning && <ReadingDrawer shown={shown} onClose={close} />}
    </Panel>
  );
}
