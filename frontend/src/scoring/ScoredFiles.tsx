import { Box, Divider, Group, List, Progress, Spoiler, Stack, Text, Tooltip } from "@mantine/core";
import { IconUpload } from "@tabler/icons-react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, API, KEEP_LAST } from "../api/client";
import { pollWhile } from "../api/jobs";
import type { ScoreSummary, ScoringRead } from "../api/schema";
import { useUpload } from "../api/upload";
import { useCanEdit } from "../shell/session";
import { Download } from "../ui/buttons";
import { ConfirmButton } from "../ui/dialogs";
import { FileDrop } from "../ui/FileDrop";
import { count, number, percent, when } from "../ui/format";
import { JobProgress } from "../ui/JobProgress";
import { Pager, usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";

export function ScoredFiles() {
  const { analysis, path } = useAnalysis();
  const canEdit = useCanEdit(analysis.project_id);
  const [paging, setOffset] = usePaging(4);
  const upload = useUpload(`/analyses/${analysis.id}/scorings`);
  const query = api.useQuery(
    "get",
    "/scorings",
    { params: { query: { ...path, ...paging } } },
    {
      ...KEEP_LAST,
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
          <FileDrop label="File to score" upload={upload} onDone={() => setOffset(0)} py="lg">
            <Group justify="center" gap="xs">
              <IconUpload size={18} />
              <Text size="sm" fw={560}>
                {upload.isPending
                  ? `Uploading, ${percent(upload.sent)}`
                  : "Drop a file here, or click to choose one"}
              </Text>
            </Group>
          </FileDrop>
        ) : (
          <Text size="sm">An editor of this project can add a file.</Text>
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

  return (
    <Stack gap="xs">
      <Divider color="var(--rule)" />
      <Group wrap="nowrap" gap="xs">
        <Box flex={1} miw={0}>
          <Text size="sm" fw={580} truncate>
            {filename}
          </Text>
          <Note>
            {summary && `${count(summary.rows, "row")} · `}
            {when(scoring.created_at)}
          </Note>
        </Box>
        {summary && <Download href={`${API}/scorings/${id}/rows.csv`}>Download</Download>}
        {canEdit && (
          <ConfirmButton
            label="Delete"
            title={`Delete “${filename}”`}
            onConfirm={() => remove.mutate({ params: { path: { scoring_id: id } } })}
          >
            The file and its scores are deleted. The map stays.
          </ConfirmButton>
        )}
      </Group>
      {summary ? <Summary {...summary} /> : <JobProgress job={job} failure="It was not scored" />}
    </Stack>
  );
}

function Summary({ rows, segments, unusual, unseen, absent, notes }: ScoreSummary) {
  return (
    <>
      <Progress.Root size="md">
        {segments.map(({ id, name, colour, rows: inside }) => (
          <Tooltip key={id} label={`${id}. ${name}: ${count(inside, "row")}`}>
            <Progress.Section value={(100 * inside) / rows} color={colour} aria-label={name} />
          </Tooltip>
        ))}
      </Progress.Root>
      <Note>
        {number(unusual)} unusual ({percent(unusual / rows, 1)}, against 1% in training) ·{" "}
        {number(unseen)} with a value never seen
      </Note>
      {absent.length > 0 && (
        <Note lineClamp={2}>
          {count(absent.length, "optional column")} absent, so unknown: {absent.join(", ")}
        </Note>
      )}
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
