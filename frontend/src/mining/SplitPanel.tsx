import {
  Box,
  Button,
  Group,
  Loader,
  Paper,
  Stack,
  Text,
  Title,
  UnstyledButton,
} from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconBulb, IconSparkles } from "@tabler/icons-react";
import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE, IMMUTABLE_KEEP_LAST, messageOf } from "../api/client";
import type { SplitEffect, TreeRead, PlotData } from "../api/schema";
import { percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { BranchFacts, ClassBar, Condition } from "./Branch";
import { isComplete, type Split } from "./drawing";
import { SplitFields } from "./SplitFields";
import { type Editing, useNode } from "./useMining";

interface Props {
  plots: PlotData;
  /** The split on screen: a draft, or else the node's own. */
  split?: Split;
  onDraft: (split: Split) => void;
}

const same = (a?: Split | null, b?: Split | null) => JSON.stringify(a) === JSON.stringify(b);
/** The rows that a leaf with these class counts would get wrong. */
const mistakes = (counts: number[]) => counts.reduce((a, b) => a + b) - Math.max(...counts);

/** Everything that can be done at a node. */
export function SplitPanel(props: Props & { editing: Editing; canEdit: boolean }) {
  const { plots, split, onDraft, editing, canEdit } = props;
  const { node, at, select } = useNode();
  const { edit, pending } = editing;
  const params = { path: useAnalysis().path };
  const body = { ...at, split: split! };
  const complete = !!split && isComplete(split);
  const options = { ...IMMUTABLE_KEEP_LAST, enabled: complete };
  const preview = api.useQuery(
    "post",
    "/analyses/{analysis_id}/tree/preview",
    { params, body },
    options,
  );
  const improve = api.useMutation("post", "/analyses/{analysis_id}/tree/improve");
  const [suggesting, setSuggesting] = useState(false);
  const candidate = complete ? (preview.data as SplitEffect | undefined) : undefined;
  const divides = candidate && [candidate.yes, candidate.no].every((b) => b.counts.some(Boolean));
  const draft = (chosen: Split) => (setSuggesting(false), onDraft(chosen));

  function adopt(improved: Split) {
    const unchanged = same(improved, candidate?.split);
    if (unchanged) notifications.show({ message: "This is already the best fit that was found." });
    else onDraft(improved);
  }
  /** Go on where most is left to do. */
  function descend({ nodes }: TreeRead) {
    const children = nodes.filter(({ id }) => id >> 1 === at.node);
    select(children.sort((a, b) => mistakes(b.counts) - mistakes(a.counts))[0].id);
  }
  const small = { size: "xs", variant: "default", px: "xs", flex: "1 1 auto" };
  return (
    <Panel p="md" className="panel filled">
      <Group justify="space-between" wrap="nowrap">
        <Title order={2}>Node {at.node}</Title>
        <Button
          size="xs"
          variant={suggesting ? "light" : "default"}
          aria-expanded={suggesting}
          leftSection={<IconBulb size={15} />}
          onClick={() => setSuggesting(!suggesting)}
        >
          Suggest a split
        </Button>
      </Group>
      <Stack gap="xs" className="scrolling">
        {suggesting ? (
          <Suggestions plots={plots} onDraft={draft} />
        ) : (
          <>
            {!split && (
              <Text size="sm" c="dimmed">
                {mistakes(node!.counts)
                  ? "Draw a line across the plot, where it best parts the colours."
                  : "All training rows here have one class, so this branch is done."}
              </Text>
            )}
            <SplitFields axes={plots.axes} split={split} onChange={onDraft} />
            {split && preview.isError && (
              <Text size="xs" c="var(--mantine-color-error)">
                {messageOf(preview.error)}
              </Text>
            )}
            {candidate && <Sides candidate={candidate} plots={plots} />}
          </>
        )}
      </Stack>
      {split && !suggesting && (
        <Group gap="xs" wrap="nowrap">
          <Button
            {...small}
            leftSection={<IconSparkles size={15} />}
            disabled={!complete}
            loading={improve.isPending}
            onClick={() =>
              improve.mutate({ params, body }, { onSuccess: (to) => adopt(to.split as Split) })
            }
          >
            Improve my {split.type === "values" ? "set" : "line"}
          </Button>
          {canEdit && (
            <Button
              {...small}
              variant="filled"
              disabled={!divides || same(candidate.split, node!.split)}
              loading={pending === "split"}
              onClick={() => edit({ action: "split", node: at.node, split }, descend)}
            >
              {node!.split ? "Replace split" : "Apply split"}
            </Button>
          )}
        </Group>
      )}
      {canEdit && (
        <Group gap="xs" wrap="nowrap">
          <Button
            {...small}
            disabled={!mistakes(node!.counts)}
            loading={pending === "finish"}
            onClick={() => edit({ action: "finish", node: at.node })}
          >
            Finish this branch
          </Button>
          {node!.split && (
            <Button {...small} onClick={() => edit({ action: "prune", node: at.node })}>
              Remove split
            </Button>
          )}
        </Group>
      )}
    </Panel>
  );
}

function Sides({ candidate, plots }: { candidate: SplitEffect; plots: PlotData }) {
  return (
    <Paper bg="var(--wash)" radius="md" p="xs" role="status" aria-label="Effect of the split">
      {(["yes", "no"] as const).map((side) => (
        <Group key={side} gap="xs" wrap="nowrap" align="start" mb={8}>
          <span className="side-name" data-side={side}>
            {side}
          </span>
          <BranchFacts branch={candidate[side]} classes={plots.classes} />
        </Group>
      ))}
      <Text size="xs">
        Removes <b>{percent(candidate.separation, 1)}</b> of the doubt about the class.
      </Text>
    </Paper>
  );
}

function Suggestions({ plots, onDraft }: Props) {
  const params = { path: useAnalysis().path, query: useNode().at };
  const route = "/analyses/{analysis_id}/tree/suggestions";
  const { data, error } = api.useQuery("get", route, { params }, IMMUTABLE);
  if (!data && !error) return <Loader size="sm" mx="auto" mt="xl" aria-label="Searching" />;
  if (!data?.length) {
    return (
      <Text size="sm" c="dimmed">
        {error ? messageOf(error) : "No split tells these rows’ classes apart."}
      </Text>
    );
  }
  return (
    <Stack gap={6} role="group" aria-label="Suggestions">
      {(data as SplitEffect[]).map(({ split, yes, no, separation }, rank) => (
        <UnstyledButton key={rank} className="suggestion choice" onClick={() => onDraft(split)}>
          <Text span fz={13} lh={1.3} fw={520} lineClamp={2} title={yes.text}>
            <Condition text={yes.text} />
          </Text>
          <Group component="span" gap={6} wrap="nowrap" mt={4}>
            <ClassBar counts={yes.counts} classes={plots.classes} />
            <ClassBar counts={no.counts} classes={plots.classes} />
            <Box component="span" fz={11} c="dimmed" ml="auto">
              {percent(separation)} less doubt
            </Box>
          </Group>
        </UnstyledButton>
      ))}
    </Stack>
  );
}
