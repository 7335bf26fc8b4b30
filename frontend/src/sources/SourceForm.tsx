import {
  Autocomplete,
  Button,
  Checkbox,
  Group,
  Radio,
  Stack,
  Textarea,
  TextInput,
} from "@mantine/core";
import { getHotkeyHandler, useSetState } from "@mantine/hooks";
import { useRef } from "react";
import { useNavigate } from "react-router";

import { api, INLINE_ERROR, messageOf } from "../api/client";
import type { ConnectionRead, DatasetRead, SourcePreview } from "../api/schema";
import { valueColumn } from "../dataset/valueColumn";
import { DataTable } from "../ui/DataTable";
import { Form } from "../ui/Form";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Failure } from "../ui/states";
import { Note } from "../ui/text";
import type { Source } from "./kinds";
import { ASKING } from "./useTest";

const fieldOf = ({ kind }: ConnectionRead) => (kind === "database" ? "query" : "path");

/** What is being typed, and its preview. */
export function useDraft(saved?: Source) {
  const query = saved?.kind === "query" ? saved : undefined;
  const objects = saved?.kind === "objects" ? saved : undefined;
  const appended = !!query?.watermark || !!objects?.only_new;
  const [values, set] = useSetState({
    query: query?.query ?? "",
    path: objects?.path ?? "",
    name: "",
    appends: appended,
    watermark: query?.watermark ?? "",
    keepsRows: appended,
  });
  const picked = useRef({ text: "", name: "" });
  const preview = api.useMutation("post", "/connections/{connection_id}/preview", ASKING);

  function show(connection: ConnectionRead, text: string) {
    const body = { [fieldOf(connection)]: text };
    preview.mutate({ params: { path: { connection_id: connection.id } }, body });
  }

  /** Preview a table or an object. It takes the place of the last one, but not of typed words. */
  function pick(connection: ConnectionRead, text: string, name: string) {
    const field = fieldOf(connection);
    const isTyped = field === "query" && !["", picked.current.text].includes(values.query.trim());
    if (!isTyped) {
      const isNamed = !["", picked.current.name].includes(values.name);
      set({ [field]: text, ...(isNamed ? {} : { name }) });
      picked.current = { text, name };
    }
    show(connection, text);
  }
  return { ...values, set, preview, show, pick };
}

interface Props {
  projectId: string;
  /** The dataset whose source is being edited, if it is not a new one. */
  dataset?: DatasetRead;
  connection: ConnectionRead;
  draft: ReturnType<typeof useDraft>;
}

export function SourceForm(props: Props) {
  const { connection, draft } = props;
  const { preview } = draft;
  const field = fieldOf(connection);
  const text = draft[field];
  const show = () => text.trim() && draft.show(connection, text);
  const shown = preview.variables?.body[field];
  const input = { value: text, spellCheck: false, styles: { input: { fontFamily: "monospace" } } };
  return (
    <Stack>
      <Panel>
        <Stack gap="sm">
          {field === "query" ? (
            <Textarea
              {...input}
              label="Query"
              description="Click a table, or write one SELECT. It can only read."
              autosize
              minRows={4}
              maxRows={20}
              onChange={(event) => draft.set({ query: event.currentTarget.value })}
              onKeyDown={getHotkeyHandler([["mod+Enter", show]])}
            />
          ) : (
            <TextInput
              {...input}
              label="Path"
              description="An object, a folder, or a pattern such as sales/*/*.parquet."
              onChange={(event) => draft.set({ path: event.currentTarget.value })}
              onKeyDown={getHotkeyHandler([["Enter", show]])}
            />
          )}
          <Group wrap="nowrap">
            <Button
              variant="default"
              flex="none"
              disabled={!text.trim()}
              loading={preview.isPending}
              onClick={show}
            >
              Preview
            </Button>
            {preview.data && shown && (
              <Note lineClamp={2}>
                {summary(preview.data)}
                {shown !== text && ` They are those of: ${shown}`}
              </Note>
            )}
          </Group>
          {preview.error && <Failure title="No preview" message={messageOf(preview.error)} />}
          {shown && !!preview.data?.columns.length && (
            <DataTable
              className="values"
              scrollLabel="The first rows"
              verticalSpacing={4}
              maxHeight={280}
              stickyHeader
              items={preview.data.rows}
              columns={preview.data.columns.map(({ name, kind }, position) =>
                valueColumn(name, kind, (row: (string | null)[]) => row[position]),
              )}
            />
          )}
        </Stack>
      </Panel>
      <Panel>
        <Saving {...props} />
      </Panel>
    </Stack>
  );
}

function summary({ rows, columns, objects }: SourcePreview) {
  const found = objects ? `${count(objects, "object")} found. ` : "";
  if (!columns.length) return `${found}The first is too large to preview.`;
  return `${found}${rows.length ? `Showing ${count(rows.length, "row")} from the top.` : "No rows."}`;
}

function Saving({ projectId, dataset, connection, draft }: Props) {
  const navigate = useNavigate();
  const options = {
    ...INLINE_ERROR,
    onSuccess: ({ id }: { id: string }) => navigate(`/datasets/${id}`),
  };
  const create = api.useMutation("post", "/datasets/from-source", options);
  const update = api.useMutation("put", "/datasets/{dataset_id}/source", options);
  // A colleague's edit since the page was opened is refused once; saving again replaces it.
  const opened = useRef(dataset?.revision);
  const { query, path, name, appends, watermark, keepsRows } = draft;
  const isQuery = connection.kind === "database";

  function save() {
    const source = {
      connection_id: connection.id,
      ...(isQuery ? { query, watermark: appends ? watermark : null } : { path, only_new: appends }),
    };
    if (!dataset) {
      const body = { ...source, name: name.trim() || null };
      return create.mutate({ params: { query: { project_id: projectId } }, body });
    }
    const revision = (update.isError ? undefined : opened.current) ?? dataset.revision;
    const body = { ...source, revision, keep_rows: appends && keepsRows };
    update.mutate({ params: { path: { dataset_id: dataset.id } }, body });
  }

  return (
    <Form
      mutation={dataset ? update : create}
      submit={dataset ? "Save and fetch" : "Fetch the rows"}
      disabled={!(isQuery ? query : path).trim()}
      onSubmit={save}
    >
      {!dataset && (
        <TextInput
          label="Name"
          placeholder={isQuery ? "That of the query’s first table" : path}
          maw={420}
          value={name}
          onChange={(event) => draft.set({ name: event.currentTarget.value })}
        />
      )}
      <Radio.Group
        label="At each refresh"
        value={appends ? "append" : "replace"}
        onChange={(value) => draft.set({ appends: value === "append" })}
      >
        <Group mt="xs" gap="xl">
          <Radio value="replace" label="Replace all rows" />
          <Radio value="append" label={isQuery ? "Append new rows" : "Append new objects"} />
        </Group>
      </Radio.Group>
      {appends && isQuery && (
        <Autocomplete
          label="Watermark"
          description="A column that only grows, such as an order’s number or time. Rows past its highest value are new."
          required
          maw={420}
          data={draft.preview.data?.watermarks}
          value={watermark}
          onChange={(watermark) => draft.set({ watermark })}
        />
      )}
      {appends && dataset?.current && (
        <Checkbox
          label={`Keep the ${count(dataset.current.n_rows!, "row")} fetched so far`}
          description="Otherwise all rows are fetched again now."
          checked={keepsRows}
          onChange={(event) => draft.set({ keepsRows: event.currentTarget.checked })}
        />
      )}
    </Form>
  );
}
