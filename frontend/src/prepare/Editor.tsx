import "./prepare.css";

import { Button, Code, Stack, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useMemo, useState } from "react";
import { useNavigate } from "react-router";

import { api, KEEP_LAST, statusOf } from "../api/client";
import type { DatasetRead, Preparation } from "../api/schema";
import { UNTIL_SEEN } from "../dataset/useShown";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { type Draft, isComplete, requestOf } from "./draft";
import { PreviewPanel } from "./PreviewPanel";
import { FirstStep } from "./Purchases";
import { SqlEditor } from "./SqlEditor";
import { Steps } from "./Steps";

interface Props {
  /** The dataset to start from, or else the prepared one whose preparation is edited. */
  dataset: DatasetRead;
  isEdit: boolean;
  initial: Draft;
  datasets: DatasetRead[];
}

export function Editor({ dataset, isEdit, initial, datasets }: Props) {
  const [draft, setDraft] = useState(initial);
  const [name, setName] = useState("");
  const hasSql = draft.sql !== null;
  const request = useMemo(() => requestOf(draft), [draft]);
  const script = api.useQuery(
    "post",
    "/preparations/script",
    { body: request },
    { ...KEEP_LAST, enabled: !hasSql },
  );
  const isSound = hasSql || (draft.steps.every(isComplete) && !!script.data && !script.data.fault);

  // Steps are tried as they change, and SQL when its author asks.
  const [settled] = useDebouncedValue(request, 400);
  const [asked, setAsked] = useState<Preparation>(request);
  if (!hasSql && isSound && settled === request && asked !== request) setAsked(request);

  const [forms, setForms] = useState<Draft>();
  function editSql(sql: string) {
    setForms(draft);
    setDraft({ inputs: request.inputs, steps: [], sql });
  }

  const { save, isSaving } = useSave(dataset, isEdit);
  const usualName = `${dataset.name.replace(/\.\w{2,7}$/, "").slice(0, 180)}, prepared`;
  const back = { label: dataset.name, to: `/datasets/${dataset.id}` };
  return (
    <Page
      wide
      title={isEdit ? "Edit the preparation" : "Prepare a dataset"}
      subtitle="It gets a new version whenever its inputs do."
      trail={[{ label: "Datasets", to: "/" }, back]}
      actions={
        <>
          {!isEdit && (
            <TextInput
              aria-label="Name of the new dataset"
              placeholder={usualName}
              maxLength={200}
              w={240}
              value={name}
              onChange={(event) => setName(event.currentTarget.value)}
            />
          )}
          <Button
            disabled={!isSound || !(draft.sql?.trim() ?? draft.steps.length)}
            loading={isSaving}
            onClick={() => save(request, name.trim() || usualName)}
          >
            Save
          </Button>
        </>
      }
    >
      <div className="prepare">
        <Stack gap="sm">
          {hasSql ? (
            <SqlEditor
              {...{ draft, datasets }}
              onChange={setDraft}
              onPreview={() => setAsked(request)}
            />
          ) : (
            <Loaded query={script}>
              {(written) => (
                <>
                  {!draft.steps.length && (
                    <FirstStep
                      datasetId={Object.values(draft.inputs)[0]}
                      onPick={(steps) => setDraft({ ...draft, steps })}
                    />
                  )}
                  <Steps {...{ draft, datasets }} script={written} onChange={setDraft} />
                </>
              )}
            </Loaded>
          )}
          {hasSql && (
            <Button
              variant="subtle"
              color="gray"
              w="fit-content"
              onClick={() => setDraft(forms ?? { ...draft, sql: null })}
            >
              Discard the SQL, and use the forms
            </Button>
          )}
        </Stack>
        <Stack gap="sm">
          <PreviewPanel body={asked} />
          {!hasSql && script.data && (
            <Panel
              p="md"
              title="SQL"
              actions={
                <Button
                  size="xs"
                  variant="default"
                  disabled={script.isPlaceholderData}
                  onClick={() => editSql(script.data.sql)}
                >
                  Edit the SQL
                </Button>
              }
            >
              <Code block tabIndex={0} mah={360} className="prepare-sql">
                {script.data.sql}
              </Code>
            </Panel>
          )}
        </Stack>
      </div>
    </Page>
  );
}

function useSave(dataset: DatasetRead, isEdit: boolean) {
  const navigate = useNavigate();
  const create = api.useMutation("post", "/datasets/derived");
  const edit = api.useMutation("put", "/datasets/{dataset_id}/preparation", UNTIL_SEEN);
  // Once told that a colleague has changed it, the author may save over that.
  const [opened] = useState(dataset.revision);
  const [isWarned, setWarned] = useState(false);
  if (statusOf(edit.error) === 409 && !isWarned) setWarned(true);
  const revision = isWarned ? dataset.revision : opened;
  const then = { onSuccess: ({ id }: { id: string }) => void navigate(`/datasets/${id}`) };
  const params = { path: { dataset_id: dataset.id } };
  return {
    isSaving: create.isPending || edit.isPending,
    save: (body: Preparation, name: string) =>
      isEdit
        ? edit.mutate({ params, body: { ...body, revision } }, then)
        : create.mutate({ body: { ...body, name } }, then),
  };
}
