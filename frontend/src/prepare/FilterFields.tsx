import { Group, SegmentedControl, Select, Stack, TagsInput, TextInput } from "@mantine/core";

import type { StepColumn } from "../api/schema";
import type { Kind } from "../dataset/words";
import { NumberField } from "../ui/NumberField";
import { changedAt, type Condition, needsValue, type StepProps, without } from "./draft";
import { AddLine, choices, ColumnSelect, Line } from "./fields";

const EQUAL = { is: "is", is_not: "is not" };
const FILLED = { present: "has a value", missing: "is missing" };
const SIZES = {
  at_least: "is at least",
  above: "is above",
  at_most: "is at most",
  below: "is below",
};
const TEXT = { ...EQUAL, contains: "contains", ...FILLED };

/** The tests that suit each kind of column. The first is chosen with the column. */
const TESTS: Record<Kind, Record<string, string>> = {
  numeric: { ...SIZES, ...EQUAL, ...FILLED },
  ordered: { ...EQUAL, ...SIZES, ...FILLED },
  date: {
    at_least: "is on or after",
    at_most: "is on or before",
    above: "is after",
    below: "is before",
    last_days: "is in the last",
    ...EQUAL,
    ...FILLED,
  },
  categorical: TEXT,
  identifier: TEXT,
  text: TEXT,
};

export function FilterFields({ step, columns, onChange }: StepProps<"filter">) {
  const { conditions } = step;
  const areSeveral = conditions.length > 1;
  return (
    <Stack gap={6}>
      {conditions.map((condition, at) => (
        <Line
          key={at}
          label={`Condition ${at + 1}`}
          onRemove={
            areSeveral ? () => onChange({ conditions: without(conditions, at) }) : undefined
          }
        >
          <ConditionFields
            {...{ condition, columns }}
            onChange={(fields) => onChange({ conditions: changedAt(conditions, at, fields) })}
          />
        </Line>
      ))}
      <Group justify="space-between">
        <AddLine
          onClick={() => onChange({ conditions: [...conditions, { column: "", test: "is" }] })}
        >
          Add a condition
        </AddLine>
        {areSeveral && (
          <SegmentedControl
            size="xs"
            aria-label="Conditions to meet"
            data={choices({ all: "Meet all", any: "Meet any" })}
            value={step.match ?? "all"}
            onChange={(match) => onChange({ match: match as typeof step.match })}
          />
        )}
      </Group>
    </Stack>
  );
}

interface ConditionProps {
  condition: Condition;
  columns: StepColumn[];
  onChange: (fields: Partial<Condition>) => void;
}

function ConditionFields({ condition, columns, onChange }: ConditionProps) {
  const find = (name: string) => columns.find((each) => each.name === name);
  const column = find(condition.column);

  function pickColumn(name: string) {
    const [test] = Object.keys(TESTS[find(name)?.kind ?? "text"]) as Condition["test"][];
    onChange({ column: name, test, values: [] });
  }

  function pickTest(test: Condition["test"]) {
    const isAlike = [test, condition.test].every((each) => each in SIZES);
    const areLists = [test, condition.test].every((each) => each in EQUAL);
    onChange({ test, values: isAlike || areLists ? condition.values : [] });
  }

  return (
    <>
      <ColumnSelect
        aria-label="Column"
        columns={columns}
        value={condition.column}
        onChange={pickColumn}
      />
      <Select
        aria-label="Test"
        w={150}
        data={choices(TESTS[column?.kind ?? "text"])}
        value={condition.test}
        onChange={(test) => pickTest(test as Condition["test"])}
      />
      {column && needsValue(condition) && (
        <Values {...{ condition, column }} onChange={(values) => onChange({ values })} />
      )}
    </>
  );
}

function Values(props: {
  condition: Condition;
  column: StepColumn;
  onChange: (values: string[]) => void;
}) {
  const { condition, column, onChange } = props;
  const { test, values = [] } = condition;
  const value = values.at(0) ?? "";
  const common = { "aria-label": "Value", flex: "1 1 130px" };
  if (column.kind === "numeric" || test === "last_days") {
    return (
      <NumberField
        {...common}
        placeholder={test === "last_days" ? "Number of days" : "A number"}
        value={value && Number.isFinite(Number(value)) ? Number(value) : value}
        onChange={(typed) => onChange([String(typed)])}
      />
    );
  }
  if (column.kind === "date" || test === "contains") {
    return (
      <TextInput
        {...common}
        type={column.kind === "date" ? "date" : "text"}
        value={value}
        onChange={(event) => onChange([event.currentTarget.value])}
      />
    );
  }
  const data = column.values;
  if (test in SIZES) {
    return (
      <Select {...common} data={data} value={value || null} onChange={(to) => onChange([to!])} />
    );
  }
  return <TagsInput {...common} splitChars={[]} data={data} value={values} onChange={onChange} />;
}
