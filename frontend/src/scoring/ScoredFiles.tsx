import {
  ActionIcon,
  Box,
  Button,
  Divider,
  Group,
  List,
  Progress,
  Spoiler,
  Stack,
  Text,
  Tooltip,
} from "@mantine/core";
import { Dropzone } from "@mantine/dropzone";
import { IconDownload, IconTrash, IconUpload } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { API, api, messageOf, reportError } from "../api/client";
import { pollWhile } from "../api/jobs";
import type { ScoreSummary, ScoringRead } from "../api/schema";
import { useUpload } from "../api/upload";
import { useCanEdit } from "../shell/session";
import { count, number, percent, when } from "../ui/format";
import { JobProgress } from "../ui/JobProgress";
import { Pager } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Failure, Loaded } from "../ui/states";

export function ScoredFiles() {
  const { analysis, path } = useAnalysis();
  const canEdit = useCanEdit(analysis.project_id);
  const [offset, setOffset] = useState(0);
  const upload = useUpload(`/analyses/${analysis.id}/scorings`);
  const query = api.useQuery(
    "get",
    "/scorings",
    { params: { query: { ...path, limit: 4, offset } } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollWhile(state.data?.items.map(({ job }) => job)),
    },
  );
  return (
    <Panel
      title="Score a file"
      description={`It needs the map’s ${count(analysis.columns.length, "column")}. You get every row back with its scores beside it.`}
    >
      <Stack>
        {canEdit ? (
          <Dropzone
            multiple={false}
            disabled={upload.isPending}
            onDrop={([file]) => upload.mutate(file, { onSuccess: () => setOffset(0) })}
            onReject={() => reportError(new Error("Drop one file at a time."))}
            inputProps={{ "aria-label": "File to score" }}
            py="lg"
          >
            <Group justify="center" gap="xs">
              <IconUpload size={18} />
              <Text size="sm" fw={560}>
                {upload.isPending
                  ? `Uploading, ${percent(upload.sent)}`
                  : "Drop a file here, or click to choose one"}
              </Text>
            </Group>
          </Dropzone>
        ) : (
          <Text size="sm">An editor of this project can add a file.</Text>
        )}
        {upload.isError && (
          <Failure title="The file was not uploaded" message={messageOf(upload.error)} />
        )}
        <Loaded query={query} height={60}>
          {(page) => (
            <>
              {page.items.map((scoring) => (
                <ScoredFile key={scoring.id} scoring={scoring} canEdit={canEdit} />
              ))}
              <Pager page={page} onChange={setOffset} />
            </>
          )}
        </Loaded>
      </Stack>
    </Panel>
  );
}

function ScoredFile({ scoring, canEdit }: { scoring: ScoringRead; canEdit: boolean }) {
  const { id, filename, summary, job } = scoring;
  const remove = api.useMutation("delete", "/scorings/{scoring_id}");
  const [asking, setAsking] = useState(false);
  return (
    <Stack gap="xs">
      <Divider color="var(--rule)" />
      <Group wrap="nowrap" gap="xs">
        <Box flex={1} miw={0}>
          <Text size="sm" fw={580} truncate>
            {filename}
          </Text>
          <Text size="xs" c="dimmed">
            {summary && `${count(summary.rows, "row")} · `}
            {when(scoring.created_at)}
          </Text>
        </Box>
        {summary && (
          <Button
            component="a"
            href={`${API}/scorings/${id}/rows.csv`}
            download
            size="xs"
            variant="default"
            leftSection={<IconDownload size={14} />}
          >
            Download
          </Button>
        )}
        {asking && (
          <Button
            size="xs"
            color="red.9"
            autoFocus
            onBlur={() => setAsking(false)}
            onClick={() => remove.mutate({ params: { path: { scoring_id: id } } })}
          >
            Delete
          </Button>
        )}
        {canEdit && !asking && (
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label={`Delete ${filename}`}
            onClick={() => setAsking(true)}
          >
            <IconTrash size={16} />
          </ActionIcon>
        )}
      </Group>
      {summary ? <Summary {...summary} /> : <JobProgress job={job} failure="It was not scored" />}
    </Stack>
  );
}

function Summary({ rows, segments, unusual, unseen, notes }: ScoreSummary) {
  return (
    <>
      <Progress.Root size="md">
        {segments.map(({ id, name, colour, rows: inside }) => (
          <Tooltip key={id} label={`${id}. ${name}: ${count(inside, "row")}`}>
            <Progress.Section value={(100 * inside) / rows} color={colour} aria-label={name} />
          </Tooltip>
        ))}
      </Progress.Root>
      <Text size="xs" c="dimmed">
        {number(unusual)} unusual ({percent(unusual / rows, 1)}, against 1% in training) ·{" "}
        {number(unseen)} with a value never seen
      </Text>
      {notes.length > 0 && (
        <Spoiler
          maxHeight={0}
          showLabel="How it was read"
          hideLabel="Hide"
          styles={{ control: { fontSize: 12 } }}
          mb="md"
        >
          <List size="xs" c="dimmed">
            {notes.map((note) => (
              <List.Item key={note}>{note}</List.Item>
            ))}
          </List>
        </Spoiler>
      )}
    </>
  );
}
