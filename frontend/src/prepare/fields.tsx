import { Button, CloseButton, Group, Select, type SelectProps } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import type { ReactNode } from "react";

import type { ColumnKind } from "../api/schema";
import { KindIcon } from "../dataset/ColumnTable";
import type { Kind } from "../dataset/words";

export const TEXTS: Kind[] = ["categorical", "ordered", "identifier", "text"];

export const namesOf = (columns: ColumnKind[], kinds?: Kind[]) =>
  columns.filter(({ kind }) => kinds?.includes(kind) ?? true).map(({ name }) => name);

export const choices = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

interface Props extends Omit<SelectProps, "onChange"> {
  columns: ColumnKind[];
  /** Offer only these. */
  kinds?: Kind[];
  /** Gets "" when the field is cleared. */
  onChange: (name: string) => void;
}

export function ColumnSelect({ columns, kinds, value, onChange, ...select }: Props) {
  const names = namesOf(columns, kinds);
  const kind = columns.find(({ name }) => name === value)?.kind;
  return (
    <Select
      placeholder="Pick a column"
      searchable
      nothingFoundMessage="No such column"
      flex="1 1 150px"
      leftSection={kind && <KindIcon kind={kind} />}
      // A column that an earlier step has taken away stays in view, beside the step's error.
      data={value && !names.includes(value) ? [value, ...names] : names}
      value={value || null}
      onChange={(name) => onChange(name ?? "")}
      {...select}
    />
  );
}

/** One of a step's measures or conditions. */
export function Line(props: { label: string; onRemove?: () => void; children: ReactNode }) {
  return (
    <Group role="group" aria-label={props.label} gap={6} wrap="nowrap" align="start">
      <Group gap={6} flex={1} miw={0} align="start" mb={{ base: "sm", xs: 0 }}>
        {props.children}
      </Group>
      <CloseButton
        mt={4}
        aria-label={`Remove ${props.label.toLowerCase()}`}
        disabled={!props.onRemove}
        onClick={props.onRemove}
      />
    </Group>
  );
}

export function AddLine({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <Button
      variant="subtle"
      size="compact-sm"
      w="fit-content"
      leftSection={<IconPlus size={14} />}
      onClick={onClick}
    >
      {children}
    </Button>
  );
}
