import { Group, MultiSelect, SegmentedControl, Select, Text, TextInput } from "@mantine/core";

import type { PlotAxis } from "../api/schema";
import { NumberField } from "../ui/NumberField";
import { cutAt, type Split } from "./drawing";

interface Props {
  axes: PlotAxis[];
  split?: Split;
  onChange: (split: Split) => void;
}

const DAY = 86_400_000;
const SIDES = [
  { value: "yes", label: "Yes" },
  { value: "no", label: "No" },
];

/** A split as a form, for what is easier to type than to draw. */
export function SplitFields({ axes, split, onChange }: Props) {
  const axisOf = (name?: string | null) => axes.find(({ column }) => column === name)!;
  function start(axis: PlotAxis) {
    const cut = cutAt(axis, (axis.low + axis.high) / 2, split?.missing);
    onChange(cut.type === "values" ? { ...cut, values: [] } : cut);
  }
  return (
    <>
      <Select
        size="xs"
        aria-label="Column to split"
        placeholder="Or choose a column to split"
        data={axes.map(({ column }) => column)}
        value={split?.column ?? null}
        onChange={(name) => start(axisOf(name))}
      />
      {split && (
        <>
          <Question {...{ split, onChange }} axis={axisOf(split.column)} />
          <Group justify="space-between">
            <Text size="xs">Missing values go to</Text>
            <SegmentedControl
              size="xs"
              aria-label="Missing values go to"
              data={SIDES}
              value={split.missing}
              onChange={(side) => onChange({ ...split, missing: side as Split["missing"] })}
            />
          </Group>
        </>
      )}
    </>
  );
}

function Question({
  axis,
  split,
  onChange,
}: Omit<Props, "axes"> & { axis: PlotAxis; split: Split }) {
  const numberField = (key: string, label: string, value: number) => (
    <NumberField
      size="xs"
      label={label}
      value={Number.isNaN(value) ? undefined : value}
      onChange={(typed) => onChange({ ...split, [key]: typeof typed === "number" ? typed : NaN })}
    />
  );
  if (split.type === "line") {
    return (
      <Group grow gap="xs" wrap="nowrap">
        {numberField("slope", "Slope", split.slope)}
        {numberField("intercept", "Intercept", split.intercept)}
      </Group>
    );
  }
  if (split.type === "threshold") {
    if (axis.kind !== "date") return numberField("under", "Is under", split.under);
    return (
      <TextInput
        size="xs"
        label="Is before"
        type="datetime-local"
        max="9999-12-31T23:59"
        value={new Date(Math.round(split.under * DAY)).toJSON()?.slice(0, 16) ?? ""}
        onChange={({ target: { valueAsNumber: time } }) =>
          Number.isFinite(time) && onChange({ ...split, under: time / DAY })
        }
      />
    );
  }
  const branches = axis.branches.map(([start, stop]) => axis.values.slice(start, stop));
  return (
    <>
      <MultiSelect
        size="xs"
        label="Is one of"
        data={axis.values}
        value={split.values}
        onChange={(values) => onChange({ ...split, values })}
      />
      {branches.length > 0 && (
        <Select
          size="xs"
          aria-label="Branch of the hierarchy"
          placeholder="Take a branch of the hierarchy"
          searchable
          data={branches.map((values, n) => ({ value: String(n), label: branchName(values) }))}
          value={null}
          onChange={(n) => onChange({ ...split, values: branches[Number(n)] })}
        />
      )}
    </>
  );
}

const branchName = (values: string[]) =>
  values.length > 5
    ? `${values.slice(0, 3).join(", ")} … ${values.at(-1)} (${values.length} values)`
    : values.join(", ");
