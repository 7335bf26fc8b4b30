import {
  CloseButton,
  Group,
  Input,
  MultiSelect,
  NumberInput,
  Select,
  Stack,
  Text,
} from "@mantine/core";

import type { FieldSchema } from "../../api/options";
import { nameOf } from "./fields";

interface Props<Value = unknown> {
  label: string;
  schema: FieldSchema;
  /** The columns that this option may name. */
  columns: string[];
  value: Value | undefined;
  /** Called with undefined to go back to the default. */
  onChange: (value: Value | undefined) => void;
}

const choices = (values: string[]) => values.map((value) => ({ value, label: nameOf(value) }));
const described = ({ label, schema }: Pick<Props, "label" | "schema">) => ({
  label,
  description: schema.description?.replaceAll("`", ""),
});

/** The control that suits an option's type. Free text always names a column. */
export function OptionField(props: Props) {
  const { schema, columns, value, onChange } = props;
  const text = described(props);
  switch (schema.type) {
    case "integer":
    case "number":
      return (
        <NumberInput
          {...text}
          placeholder={String(schema.default ?? "Automatic")}
          min={schema.minimum}
          max={schema.maximum}
          allowDecimal={schema.type === "number"}
          hideControls
          defaultValue={value as number | undefined}
          onChange={(typed) => onChange(typed === "" ? undefined : Number(typed))}
        />
      );
    case "boolean":
      return (
        <Select
          {...text}
          placeholder="Automatic"
          clearable
          data={choices(["true", "false"])}
          value={value === undefined ? null : String(value)}
          onChange={(picked) => onChange(picked ? picked === "true" : undefined)}
        />
      );
    case "array":
      if (!schema.items) return <ShapeField {...(props as Props<number[]>)} />;
      return (
        <MultiSelect
          {...text}
          data={schema.items.enum ? choices(schema.items.enum) : columns}
          value={(value as string[] | undefined) ?? []}
          onChange={(picked) => onChange(picked.length ? picked : undefined)}
        />
      );
    case "object":
      return <WeightsField {...(props as Props<Record<string, number>>)} />;
    default:
      return (
        <Select
          {...text}
          placeholder="None"
          searchable={!schema.enum}
          clearable={!schema.enum}
          data={schema.enum ? choices(schema.enum) : columns}
          value={(value ?? schema.default ?? null) as string | null}
          onChange={(picked) => onChange(picked ?? undefined)}
        />
      );
  }
}

function ShapeField({ value = [0, 0], onChange, ...props }: Props<number[]>) {
  return (
    <Input.Wrapper {...described(props)}>
      <Group grow mt={5}>
        {["Rows", "Columns"].map((side, index) => (
          <NumberInput
            key={side}
            id={`shape-${side}`}
            aria-label={`${side} of units`}
            placeholder={side}
            min={1}
            allowDecimal={false}
            hideControls
            value={value[index] || ""}
            onChange={(typed) => {
              const shape = value.with(index, Number(typed));
              onChange(shape.some(Boolean) ? shape : undefined);
            }}
          />
        ))}
      </Group>
    </Input.Wrapper>
  );
}

function WeightsField({ value = {}, onChange, columns, ...props }: Props<Record<string, number>>) {
  const without = (name: string) =>
    Object.fromEntries(Object.entries(value).filter(([other]) => other !== name));
  return (
    <Stack gap={6}>
      <Select
        {...described(props)}
        placeholder="Add a column"
        searchable
        data={columns.filter((name) => !Object.hasOwn(value, name))}
        value={null}
        onChange={(name) => onChange({ ...value, [name!]: 2 })}
      />
      {Object.entries(value).map(([name, weight]) => (
        <Group key={name} gap="xs" wrap="nowrap">
          <Text size="sm" flex={1} truncate>
            {name}
          </Text>
          <NumberInput
            aria-label={`Weight of ${name}`}
            size="xs"
            w={80}
            min={0}
            hideControls
            defaultValue={weight}
            onChange={(typed) => onChange({ ...value, [name]: typed === "" ? 1 : Number(typed) })}
          />
          <CloseButton aria-label={`Remove ${name}`} onClick={() => onChange(without(name))} />
        </Group>
      ))}
    </Stack>
  );
}
