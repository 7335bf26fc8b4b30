import { Group, Select, Stack, TextInput } from "@mantine/core";

import { NumberField } from "../ui/NumberField";
import { ARITHMETIC, type StepProps } from "./draft";
import { choices, ColumnSelect } from "./fields";

const OF_NUMBERS = {
  multiply: "times",
  divide: "divided by",
  add: "plus",
  subtract: "minus",
  log: "its logarithm",
};
const OF_DATES = {
  subtract: "days since",
  year: "its year",
  month: "its month",
  weekday: "its weekday",
};

export function ComputeFields({ step, columns, onChange }: StepProps<"compute">) {
  const { operation, other } = step;
  const isDate = (name: string) => columns.find((each) => each.name === name)?.kind === "date";
  const ofDates = isDate(step.column);
  const isColumn = typeof other === "string";

  function pickColumn(column: string) {
    const operation = isDate(column) ? "subtract" : "multiply";
    onChange(isDate(column) === ofDates ? { column } : { column, operation, other: null });
  }

  return (
    <Stack gap="sm">
      <TextInput
        label="New column"
        placeholder="Its name"
        value={step.name}
        onChange={(event) => onChange({ name: event.currentTarget.value })}
      />
      <Group gap={6} align="start">
        <ColumnSelect
          aria-label="Column"
          columns={columns}
          kinds={["numeric", "date"]}
          value={step.column}
          onChange={pickColumn}
        />
        <Select
          aria-label="Operation"
          w={130}
          data={choices(ofDates ? OF_DATES : OF_NUMBERS)}
          value={operation}
          onChange={(picked) => onChange({ operation: picked as typeof operation })}
        />
        {ARITHMETIC.includes(operation) && (
          <ColumnSelect
            aria-label="Second column"
            columns={columns}
            kinds={[ofDates ? "date" : "numeric"]}
            value={isColumn ? other : null}
            onChange={(name) => onChange({ other: name })}
          />
        )}
        {ARITHMETIC.includes(operation) && !ofDates && (
          <NumberField
            key={isColumn ? other : ""}
            aria-label="Number"
            placeholder="or a number"
            w={116}
            value={isColumn ? null : other}
            onChange={(typed) => onChange({ other: typeof typed === "number" ? typed : null })}
          />
        )}
      </Group>
    </Stack>
  );
}
