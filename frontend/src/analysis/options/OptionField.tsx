import {
  CloseButton,
  Group,
  Input,
  MultiSelect,
  Select,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";

import type { FieldSchema } from "../../api/options";
import { MOST_OPTIONS } from "../../theme";
import { listing } from "../../ui/format";
import { NumberField } from "../../ui/NumberField";
import { LABELS, nameOf } from "./fields";

interface Props<Value = unknown> {
  label: string;
  schema: FieldSchema;
  /** The columns that this option may name. */
  columns: string[];
  value: Value | undefined;
  /** Whether the server refused the value. */
  refused: boolean;
  /** Why the option has no effect, if it has none. */
  unused?: string;
  /** Called with undefined to go back to the default. */
  onChange: (value: Value | undefined) => void;
}

const choices = (values: string[]) => values.map((value) => ({ value, label: nameOf(value) }));
const described = (props: Pick<Props, "label" | "schema" | "refused" | "unused">) => ({
  label: props.label,
  description: props.unused ?? props.schema.description?.replaceAll("`", ""),
  error: props.refused,
  disabled: !!props.unused,
});

/** Text in a number's field is sent as it is, so that it is refused and not taken for the default. */
type Typed = number | string;

/** The control that suits an option's type. Free text always names a column. */
export function OptionField(props: Props) {
  const { schema, columns, value, onChange } = props;
  const text = described(props);
  switch (schema.type) {
    case "integer":
    case "number":
      return (
        <NumberField
          {...text}
          placeholder={String(schema.default ?? "Automatic")}
          value={value as Typed | undefined}
          onChange={(typed) => onChange(typed === "" ? undefined : typed)}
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
      if (!schema.items) return <ShapeField {...(props as Props<Typed[]>)} />;
      if (Array.isArray(value) && value.length > MOST_OPTIONS) {
        // Thousands of columns would take seconds to draw, and push the form out of sight.
        const clear = <CloseButton aria-label="Clear" onClick={() => onChange(undefined)} />;
        return <TextInput {...text} readOnly value={listing(value, 3)} rightSection={clear} />;
      }
      return (
        <MultiSelect
          {...text}
          data={schema.items.enum ? choices(schema.items.enum) : columns}
          value={(value as string[] | undefined) ?? []}
          onChange={(picked) => onChange(picked.length ? picked : undefined)}
        />
      );
    case "object":
      return <WeightsField {...(props as Props<Record<string, Typed>>)} />;
    default:
      return (
        <Select
          {...text}
          placeholder={props.label === LABELS.key ? "Automatic" : "None"}
          searchable={!schema.enum}
          clearable={!schema.enum}
          data={schema.enum ? choices(schema.enum) : columns}
          value={(value ?? schema.default ?? null) as string | null}
          onChange={(picked) => onChange(picked ?? undefined)}
        />
      );
  }
}

function ShapeField({ value = ["", ""], onChange, ...props }: Props<Typed[]>) {
  const { label, description } = described(props);
  return (
    <Input.Wrapper {...{ label, description }}>
      <Group grow mt={5}>
        {["Rows", "Columns"].map((side, index) => (
          <NumberField
            key={side}
            id={`shape-${side}`}
            aria-label={`${side} of units`}
            placeholder={side}
            error={props.refused}
            value={value[index]}
            onChange={(typed) => {
              const shape = value.with(index, typed);
              onChange(shape.some((side) => side !== "") ? shape : undefined);
            }}
          />
        ))}
      </Group>
    </Input.Wrapper>
  );
}

function WeightsField({ value = {}, onChange, columns, ...props }: Props<Record<string, Typed>>) {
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
          <NumberField
            aria-label={`Weight of ${name}`}
            size="xs"
            w={80}
            value={weight}
            onChange={(typed) => onChange({ ...value, [name]: typed })}
          />
          <CloseButton aria-label={`Remove ${name}`} onClick={() => onChange(without(name))} />
        </Group>
      ))}
    </Stack>
  );
}
