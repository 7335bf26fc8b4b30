import { Accordion, Box, Button, Drawer, Group, Select, Stack, TextInput } from "@mantine/core";
import { useState } from "react";

import { api, fieldErrorsOf, INLINE_ERROR, messageOf } from "../../api/client";
import { isActive, pollWhile } from "../../api/jobs";
import { useOptionSchemas } from "../../api/options";
import type { AnalysisCreate } from "../../api/schema";
import { useColumns } from "../../dataset/useColumns";
import { when } from "../../ui/format";
import { Failure, Loaded } from "../../ui/states";
import { useStart } from "../useAnalysis";
import {
  GROUPS,
  LABELS,
  mappable,
  numeric,
  type OptionName,
  targets,
  VOTE_OPTIONS,
} from "./fields";
import { OptionField } from "./OptionField";
import { PositiveField } from "./PositiveField";

interface Props {
  request: AnalysisCreate;
  /** Whether to start from the request's version of the table, rather than from the newest. */
  keepsVersion?: boolean;
  onClose: () => void;
}

/** Every option of an analysis, starting from `request`. */
export function OptionsDrawer(props: Props) {
  const asked = props.request.version!;
  const [edited, setRequest] = useState({
    ...props.request,
    version: props.keepsVersion ? asked : null,
  } as AnalysisCreate);
  const dataset = api.useQuery(
    "get",
    "/datasets/{dataset_id}",
    { params: { path: { dataset_id: edited.dataset_id } } },
    { refetchInterval: ({ state }) => pollWhile([state.data?.latest.job]) },
  );
  const newest = dataset.data?.current?.number ?? asked;
  const awaitsNewest =
    !edited.version && (!dataset.isFetchedAfterMount || isActive(dataset.data?.latest.job));
  const request = { ...edited, version: edited.version ?? newest };
  function change(changes: Partial<AnalysisCreate>) {
    const hasOtherClasses = "target" in changes || changes.target_kind === "numeric";
    setRequest({ ...edited, ...(hasOtherClasses && { positive: undefined }), ...changes });
  }
  const schemas = useOptionSchemas("AnalysisCreate");
  const columns = useColumns(request.dataset_id, request.version);
  const analyses = api.useQuery("get", "/analyses", {
    params: { query: { dataset_id: request.dataset_id } },
  });
  const earlier = analyses.data?.items.filter(({ job }) => job.state === "succeeded") ?? [];
  const { start, isPending, error } = useStart("", INLINE_ERROR);
  const refused = fieldErrorsOf(error).map(({ path }) => path[0]);

  function columnsFor(option: string) {
    if (option === "target") return targets(columns);
    if (option === "row_weights") return numeric(columns).filter((name) => name !== request.target);
    const anyKind = option === "key" || option === "groups";
    const names = anyKind ? (columns ?? []).map(({ name }) => name) : mappable(columns);
    return names.filter((name) => name !== request.target);
  }

  return (
    <Drawer opened onClose={props.onClose} position="right" size={480} title="Map options">
      <Stack>
        <TextInput
          label="Name"
          placeholder={request.target ? `Map by ${request.target}` : "Map without a target"}
          onChange={(event) => change({ name: event.currentTarget.value.trim() || undefined })}
        />
        {newest !== asked && (
          <Select
            label="Version of the table"
            allowDeselect={false}
            data={[
              { value: `${newest}`, label: `Version ${newest}, the newest` },
              { value: `${asked}`, label: `Version ${asked}` },
            ]}
            value={`${request.version}`}
            onChange={(number) => change({ version: Number(number) })}
          />
        )}
        {earlier.length > 0 && (
          <Select
            label="Start from"
            description={schemas.data?.start_from.description}
            placeholder="Scratch"
            clearable
            data={earlier.map((map) => ({
              value: map.id,
              label: `${map.name}, ${when(map.created_at)}`,
            }))}
            value={request.start_from ?? null}
            onChange={(id) => change({ start_from: id })}
          />
        )}
        <Loaded query={schemas} height={240}>
          {(fields) => (
            <Accordion multiple defaultValue={["Target"]} variant="contained" order={3}>
              {Object.entries(GROUPS).map(([group, labels]) => (
                <Accordion.Item key={group} value={group} bg="transparent">
                  <Accordion.Control>{group}</Accordion.Control>
                  <Accordion.Panel>
                    <Stack gap="sm">
                      {Object.entries(labels).map(([name, label]) =>
                        name === "positive" ? (
                          <PositiveField
                            key={name}
                            label={label}
                            description={fields[name].description}
                            request={request}
                            onChange={(positive) => change({ positive })}
                          />
                        ) : (
                          <OptionField
                            key={name}
                            label={label}
                            schema={fields[name]}
                            columns={columnsFor(name)}
                            refused={refused.includes(name)}
                            unused={
                              request.columns && VOTE_OPTIONS.includes(name)
                                ? `Not used while “${LABELS.columns}” lists columns.`
                                : undefined
                            }
                            value={request[name as OptionName] ?? undefined}
                            onChange={(value) => change({ [name]: value })}
                          />
                        ),
                      )}
                    </Stack>
                  </Accordion.Panel>
                </Accordion.Item>
              ))}
            </Accordion>
          )}
        </Loaded>
        <Group
          justify="end"
          pos="sticky"
          style={{ zIndex: 2 }}
          bottom={0}
          py="sm"
          bg="var(--mantine-color-body)"
        >
          {error && (
            <Box w="100%">
              <Failure title="The map was not started" message={messageOf(error, LABELS)} />
            </Box>
          )}
          <Button loading={isPending} disabled={awaitsNewest} onClick={() => start(request)}>
            Make the map
          </Button>
        </Group>
      </Stack>
    </Drawer>
  );
}
