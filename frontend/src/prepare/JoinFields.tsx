import { Checkbox, Group, MultiSelect, Select, Stack } from "@mantine/core";
import { useEffect } from "react";

import type { ColumnKind, DatasetRead } from "../api/schema";
import { useColumns } from "../dataset/useColumns";
import type { StepProps } from "./draft";
import { ColumnSelect, namesOf } from "./fields";

interface Props extends StepProps<"join"> {
  /** The datasets to choose from, and the one that is chosen. */
  datasets: DatasetRead[];
  other: DatasetRead | undefined;
  onPick: (dataset: DatasetRead) => void;
}

export function JoinFields({ datasets, other, onPick, ...props }: Props) {
  return (
    <Stack gap="sm">
      <Select
        label="From the dataset"
        placeholder="Pick a dataset"
        searchable
        nothingFoundMessage="This project has no such dataset"
        data={datasets.map(({ id, name }) => ({ value: id, label: name }))}
        value={other?.id ?? null}
        onChange={(id) => onPick(datasets.find((each) => each.id === id)!)}
      />
      {other && <Keys key={other.id} {...{ other, ...props }} />}
    </Stack>
  );
}

/** The likeliest key: a column that both tables have, above all an identifier. */
function sharedKey(own: ColumnKind[], others: ColumnKind[]) {
  const plain = (name: string) => name.toLowerCase().replace(/[\s_]/g, "");
  const theirs = new Map(others.map(({ name }) => [plain(name), name]));
  const shared = own.filter(({ name }) => theirs.has(plain(name)));
  const key = (shared.find(({ kind }) => kind === "identifier") ?? shared.at(0))?.name;
  return key && { key, other_key: theirs.get(plain(key)) };
}

function Keys({ step, columns, other, onChange }: StepProps<"join"> & { other: DatasetRead }) {
  const others = useColumns(other.id, other.current!.number) ?? [];
  const otherKey = step.other_key ?? step.key;
  const guess = !step.key && !otherKey && sharedKey(columns, others);
  useEffect(() => {
    if (guess) onChange(guess);
  });
  return (
    <>
      <Group gap={6} align="start">
        <ColumnSelect
          label="Where this key"
          columns={columns}
          value={step.key}
          onChange={(key) => onChange({ key, other_key: otherKey })}
        />
        <ColumnSelect
          label="Equals its key"
          columns={others}
          value={otherKey}
          onChange={(key) => onChange({ other_key: key })}
        />
      </Group>
      <MultiSelect
        label="Columns to add"
        placeholder={step.columns ? undefined : "All of them"}
        data={namesOf(others).filter((name) => name !== otherKey)}
        value={step.columns ?? []}
        onChange={(names) => onChange({ columns: names.length ? names : null })}
      />
      <Checkbox
        label="Leave out rows that have no match"
        checked={step.unmatched === "drop"}
        onChange={(event) => onChange({ unmatched: event.currentTarget.checked ? "drop" : "keep" })}
      />
      <Checkbox
        label="Ignore case and leading zeros in the keys"
        checked={!!step.loose}
        onChange={(event) => onChange({ loose: event.currentTarget.checked })}
      />
    </>
  );
}
