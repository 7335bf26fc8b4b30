import { Group, Input, NumberInput, Select, Stack, TagsInput, TextInput } from "@mantine/core";

import type { StepColumn } from "../api/schema";
import type { Kind } from "../dataset/words";
import { changedAt, type Measure, needsColumn, type StepProps, without } from "./draft";
import { AddLine, choices, ColumnSelect, Line, namesOf, TEXTS } from "./fields";

const MEASURES: Record<Measure["what"], string> = {
  count: "Number of rows",
  distinct: "Distinct values of",
  sum: "Total of",
  mean: "Mean of",
  median: "Median of",
  min: "Lowest",
  max: "Highest",
  shares: "Shares by",
  days_since_first: "Days since the first",
  days_since_last: "Days since the last",
};

const KINDS: Partial<Record<Measure["what"], Kind[]>> = {
  sum: ["numeric"],
  mean: ["numeric"],
  median: ["numeric"],
  min: ["numeric", "date"],
  max: ["numeric", "date"],
  shares: TEXTS,
};

const DAYS = {
  min: 1,
  max: 100_000,
  allowDecimal: false,
  allowNegative: false,
  hideControls: true,
};

export function RollUpFields({ step, columns, onChange }: StepProps<"roll_up">) {
  const { measures, date } = step;
  const hasDates = namesOf(columns, ["date"]).length > 0;
  return (
    <Stack gap="sm">
      <ColumnSelect
        label="One row for each"
        flex="none"
        columns={columns}
        value={step.key}
        onChange={(key) => onChange({ key })}
      />
      {(hasDates || date) && (
        <Group gap={6} align="start">
          <ColumnSelect
            label="Dated by"
            columns={columns}
            kinds={["date"]}
            value={date}
            onChange={(name) => onChange({ date: name })}
          />
          <NumberInput
            {...DAYS}
            label="Only the last"
            placeholder="All days"
            suffix=" days"
            w={120}
            value={step.days ?? ""}
            onChange={(days) => onChange({ days: Number(days) || null })}
          />
          <TextInput
            type="date"
            label="Up to"
            title="Left empty, days count back from the last date in the table."
            value={step.as_of ?? ""}
            onChange={(event) => onChange({ as_of: event.currentTarget.value || null })}
          />
        </Group>
      )}
      <Stack gap={6}>
        <Input.Label mb={-4}>Its columns</Input.Label>
        {measures.map((measure, at) => (
          <Line
            key={at}
            label={`Measure ${at + 1}`}
            onRemove={
              measures.length > 1 ? () => onChange({ measures: without(measures, at) }) : undefined
            }
          >
            <MeasureFields
              {...{ measure, columns }}
              isDated={!!date}
              onChange={(fields) => onChange({ measures: changedAt(measures, at, fields) })}
            />
          </Line>
        ))}
        <AddLine onClick={() => onChange({ measures: [...measures, { what: "sum" }] })}>
          Add a measure
        </AddLine>
      </Stack>
    </Stack>
  );
}

interface MeasureProps {
  measure: Measure;
  columns: StepColumn[];
  isDated: boolean;
  onChange: (fields: Partial<Measure>) => void;
}

function MeasureFields({ measure, columns, isDated, onChange }: MeasureProps) {
  const { what, column } = measure;

  function choose(what: Measure["what"]) {
    const stays = needsColumn({ what }) && namesOf(columns, KINDS[what]).includes(column ?? "");
    onChange({ what, column: stays ? column : null, values: null, name: null });
  }

  return (
    <>
      <Select
        aria-label="Measure"
        flex="1 1 178px"
        data={choices(MEASURES).filter(({ value }) => isDated || !value.startsWith("days"))}
        value={what}
        onChange={(picked) => choose(picked as Measure["what"])}
      />
      {needsColumn(measure) && (
        <ColumnSelect
          aria-label="Column"
          flex="1 1 130px"
          columns={columns}
          kinds={KINDS[what]}
          value={column}
          onChange={(name) => onChange({ column: name, values: null })}
        />
      )}
      {isDated && (
        <NumberInput
          {...DAYS}
          aria-label="Days"
          placeholder="All days"
          prefix="Last "
          suffix=" days"
          w={112}
          value={measure.days ?? ""}
          onChange={(days) => onChange({ days: Number(days) || null })}
        />
      )}
      <TextInput
        aria-label="Name"
        placeholder="Name"
        w={96}
        value={measure.name ?? ""}
        onChange={(event) => onChange({ name: event.currentTarget.value || null })}
      />
      {what === "shares" && column && (
        <TagsInput
          aria-label="Values"
          placeholder={measure.values ? undefined : "Every value, or pick some"}
          w="100%"
          splitChars={[]}
          data={columns.find(({ name }) => name === column)?.values}
          value={measure.values ?? []}
          onChange={(values) => onChange({ values: values.length ? values : null })}
        />
      )}
    </>
  );
}
