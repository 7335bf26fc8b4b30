import { Affix, Alert, Button, Group, Paper, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconHelpCircle } from "@tabler/icons-react";

import { api } from "../api/client";
import { isActive } from "../api/jobs";
import type { DatasetRead, VersionRead } from "../api/schema";
import { count } from "../ui/format";
import { JobProgress } from "../ui/JobProgress";
import { Panel } from "../ui/Panel";
import { ReadingDrawer } from "./ReadingDrawer";
import { useShown } from "./useShown";

const MOST_SHOWN = 5;

const reveal = (node: HTMLElement | null) => void node?.scrollIntoView({ block: "nearest" });

/** The files that are not in the table yet, and the last change if it has not succeeded. */
export function unreadVersions({ waiting, latest }: DatasetRead) {
  const isListed = waiting.some(({ id }) => id === latest.id);
  const isSettled = latest.job.state === "succeeded" || latest.superseded;
  return isListed || isSettled ? waiting : [...waiting, latest];
}

/** The progress of the version that is being read, and each one that could not be. */
export function Unread({ dataset }: { dataset: DatasetRead }) {
  const versions = unreadVersions(dataset);
  const stopped = versions.filter(({ job }) => job.state === "failed" || job.state === "cancelled");
  const [showsAll, { open: showAll }] = useDisclosure();
  const nHidden = showsAll ? 0 : Math.max(stopped.length - MOST_SHOWN, 0);
  const active = versions.find(({ job }) => isActive(job));
  const progress = active && <JobProgress job={active.job} failure="" />;
  return (
    <>
      {nHidden > 0 && (
        <Button variant="default" onClick={showAll}>
          Show {count(nHidden, "older waiting file")}
        </Button>
      )}
      {stopped.slice(nHidden).map((version) => (
        <Stopped key={version.id} {...{ dataset, version }} />
      ))}
      {progress && !dataset.current && <Panel>{progress}</Panel>}
      {progress && dataset.current && (
        // The progress floats, so that the table under the pointer does not move.
        <Affix position={{ bottom: 20, right: 20 }}>
          <Paper className="panel" shadow="md" p="md" w={340}>
            {progress}
          </Paper>
        </Affix>
      )}
    </>
  );
}

function wording({ action, filename }: VersionRead) {
  const unchanged = "The table is as it was.";
  return {
    append: [`${filename} could not be appended`, "Its rows are not in the table yet."],
    replace: [`${filename} could not be read`, "It has not replaced the table yet."],
    correct: ["The table could not be read this way", unchanged],
    remove: [`${filename} could not be removed`, unchanged],
    restore: ["The version could not be restored", unchanged],
    refresh: ["This version could not be made", unchanged],
  }[action];
}

/** Why a version could not be read, and the ways to settle or discard it. */
function Stopped({ dataset, version }: { dataset: DatasetRead; version: VersionRead }) {
  const { action, choices, filename, number } = version;
  const shown = useShown(dataset, version);
  const [tuning, { open, close }] = useDisclosure();
  const discard = api.useMutation("delete", "/datasets/{dataset_id}/versions/{number}");
  const [failure, consequence] = wording(version);
  const isUpload = action === "append" || action === "replace";
  return (
    <Panel aria-label={failure}>
      <div ref={version.id === dataset.latest.id ? reveal : undefined} className="reveal" />
      {choices.length ? (
        <Alert color="yellow" icon={<IconHelpCircle />}>
          <Text size="sm" fw={600}>
            One question about {filename}
          </Text>
          <Text size="sm" mt={4}>
            {version.question ?? version.job.error}
          </Text>
        </Alert>
      ) : (
        <JobProgress job={version.job} failure={failure} />
      )}
      <Group gap="xs" mt="md">
        {shown.canEdit && (
          <>
            {choices.map(({ label, options }) => (
              <Button key={label} disabled={shown.isBusy} onClick={() => shown.reread(options)}>
                {label}
              </Button>
            ))}
            {(isUpload || action === "correct" || version.sheets.length > 0) && (
              <Button variant="default" onClick={open}>
                Read it another way
              </Button>
            )}
            {(dataset.current || dataset.waiting.length > 1) && (
              <Button
                variant="subtle"
                color="gray"
                loading={discard.isPending}
                onClick={() => discard.mutate({ params: { path: { ...shown.path, number } } })}
              >
                {isUpload ? "Discard the file" : "Dismiss"}
              </Button>
            )}
          </>
        )}
        <Text size="sm" c="dimmed" ml="auto">
          {dataset.current && consequence}
        </Text>
      </Group>
      {tuning && <ReadingDrawer shown={shown} onClose={close} />}
    </Panel>
  );
}
