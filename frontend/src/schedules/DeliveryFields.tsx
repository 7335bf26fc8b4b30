import { MultiSelect, Select, Stack, TextInput } from "@mantine/core";

import type { DestinationInput } from "../api/schema";
import { useColumns } from "../dataset/useColumns";
import { useConnections } from "../sources/ConnectionSelect";
import type { Plan, Subject } from "./plan";

interface Props {
  plan: Plan;
  subject: Subject;
  onChange: (changes: Partial<Plan>) => void;
}

/** The part of a schedule's form that says where its rows and its notices go. */
export function DeliveryFields({ plan: { key, destination, notify }, subject, onChange }: Props) {
  const columns = useColumns(subject.datasetId, subject.version) ?? [];
  const connections = useConnections(subject.projectId, []).data?.items ?? [];
  const choices = (isNotice: boolean) =>
    connections
      .filter(({ kind }) => (kind === "notice") === isNotice)
      .map(({ id, name }) => ({ value: id, label: name }));
  const [outlets, recipients] = [choices(false), choices(true)];

  function destinationAt(id: string | null): DestinationInput | null {
    const isStore = connections.find((each) => each.id === id)?.kind === "objects";
    const [table, path] = isStore ? [null, "mixatlas/segments.parquet"] : ["segments", null];
    return id ? { connection_id: id, table, path } : null;
  }

  const field = destination?.table === null ? "path" : "table";
  return (
    <Stack>
      <Select
        label="Key"
        description="The column that names each customer or other subject. With it, each run shows who moved between segments."
        placeholder="None"
        searchable
        clearable
        clearButtonProps={{ "aria-label": "Use no key" }}
        data={columns.map(({ name }) => name)}
        value={key}
        onChange={(key) => onChange({ key })}
      />
      <Select
        label="Write the scored rows to"
        description={`Each run writes ${key ? "the key" : "every column"} with the segment, the scores and the date.`}
        placeholder={outlets.length ? "Nowhere" : "An admin must add a connection first"}
        disabled={!outlets.length && !destination}
        clearable
        clearButtonProps={{ "aria-label": "Write nowhere" }}
        data={outlets}
        value={destination?.connection_id ?? null}
        onChange={(id) => onChange({ destination: destinationAt(id) })}
      />
      {destination && (
        <TextInput
          required
          withAsterisk={false}
          label={field === "table" ? "Table" : "Path"}
          description={
            field === "table"
              ? "A new name, or schema.name. Mixatlas makes the table and touches no other."
              : "A new name that ends in .parquet or .csv."
          }
          value={destination[field] ?? ""}
          onChange={(event) =>
            onChange({ destination: { ...destination, [field]: event.currentTarget.value } })
          }
        />
      )}
      <MultiSelect
        label="Send notices to"
        description="When a run fails, is held or refused, or finds drift."
        placeholder={
          notify.length ? "" : recipients.length ? "Nobody" : "An admin must add an address first"
        }
        disabled={!recipients.length && !notify.length}
        data={recipients}
        value={notify}
        onChange={(notify) => onChange({ notify })}
      />
    </Stack>
  );
}
