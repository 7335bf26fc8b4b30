import {
  Button,
  Drawer,
  Group,
  NumberInput,
  Select,
  SimpleGrid,
  Stack,
  Switch,
  TagsInput,
  Text,
  Title,
} from "@mantine/core";
import { useState } from "react";

import { useOptionSchemas } from "../api/options";
import { type Options, type Shown, useReading } from "./useShown";
import { dayOrder, DECIMALS, ENCODINGS, FORMATS, SEPARATORS } from "./words";

const DAY_ORDERS = { true: `${dayOrder(true)}: 31/01`, false: `${dayOrder(false)}: 01/31` };
const RAGGED = { pad: "Pad with missing cells", skip: "Skip such lines" };

type Choice = "format" | "sheet" | "encoding" | "separator" | "decimal" | "day_first" | "ragged";

/** Every reading option of the file as a whole. An empty field is worked out from the file. */
export function ReadingDrawer({ shown, onClose }: { shown: Shown; onClose: () => void }) {
  const reading = useReading(shown).data;
  const formatNames = useOptionSchemas("ReadOptions-Input").data?.format.examples ?? [];
  const [change, setChange] = useState<Options>({});
  const options = { ...shown.version.options, ...change };
  const set = (more: Options) => setChange({ ...change, ...more });
  const format = options.format ?? reading?.settled.format;
  const isText = format !== "excel" && format !== "parquet";
  const hasLayout = !format || format === "excel" || format === "delimited";

  function choice(name: Choice, label: string, labels: Record<string, string>) {
    const [value, found] = [options[name], reading?.settled[name]].map((v) => v?.toString());
    const all = value ? { [value]: value, ...labels } : labels;
    return (
      <Select
        label={label}
        placeholder={found && !value ? `Automatic (${labels[found] ?? found})` : "Automatic"}
        data={Object.entries(all).map(([value, label]) => ({ value, label }))}
        value={value ?? null}
        clearable
        clearButtonProps={{ "aria-label": `Work out the ${label.toLowerCase()}` }}
        onChange={(to) => set({ [name]: name === "day_first" && to ? to === "true" : to })}
      />
    );
  }

  const rows = (name: "skip_rows" | "header_rows" | "skip_footer", label: string, max?: number) => (
    <NumberInput
      label={label}
      placeholder={reading ? `Found ${reading.settled[name] ?? 0}` : "Automatic"}
      min={0}
      max={max}
      allowDecimal={false}
      allowNegative={false}
      hideControls
      value={options[name] ?? ""}
      onChange={(to) => set({ [name]: to === "" ? null : Number(to) })}
    />
  );

  const toggle = (name: "transpose" | "stand_ins" | "unify_case", label: string, help: string) => (
    <Switch
      label={label}
      description={help}
      checked={options[name] ?? name !== "transpose"}
      onChange={(event) => set({ [name]: event.currentTarget.checked })}
    />
  );

  function apply(afresh: boolean) {
    shown.reread(afresh ? {} : change, afresh);
    onClose();
  }

  const formats = Object.fromEntries(formatNames.map((name) => [name, FORMATS[name] ?? name]));
  const sheets = Object.fromEntries(reading?.sheets.map((name) => [name, name]) ?? []);
  return (
    <Drawer opened onClose={onClose} position="right" size={500} title="Read the file another way">
      <Stack>
        <Text size="sm" c="dimmed">
          The stored file is read again as a new version. Earlier versions and their maps stay.
        </Text>
        <Title order={3}>File</Title>
        <SimpleGrid cols={2}>
          {choice("format", "Format", formats)}
          {(reading?.sheets.length ?? 0) > 1 && choice("sheet", "Sheet or file", sheets)}
          {isText && choice("encoding", "Encoding", ENCODINGS)}
          {isText && hasLayout && choice("separator", "Separator", SEPARATORS)}
          {isText && hasLayout && choice("ragged", "Uneven lines", RAGGED)}
        </SimpleGrid>
        <Title order={3} mt="xs">
          Layout
        </Title>
        {hasLayout && (
          <SimpleGrid cols={3}>
            {rows("skip_rows", "Rows above")}
            {rows("header_rows", "Header rows", 10)}
            {rows("skip_footer", "Rows below")}
          </SimpleGrid>
        )}
        {toggle("transpose", "Transpose", "For genes in rows: the first column gives the names.")}
        <Title order={3} mt="xs">
          Values
        </Title>
        <SimpleGrid cols={2}>
          {choice("decimal", "Decimal mark", DECIMALS)}
          {choice("day_first", "Order of dates", DAY_ORDERS)}
        </SimpleGrid>
        <TagsInput
          label="Missing in every column"
          placeholder="Type a value and press Enter"
          splitChars={[]}
          value={options.missing ?? []}
          onChange={(missing) => set({ missing })}
        />
        {toggle("stand_ins", "Read stand-ins as missing", "Such as -200 far outside many columns.")}
        {toggle("unify_case", "Join spellings", "Paris, PARIS and paris become one category.")}
        <Group justify="space-between" mt="sm">
          <Button variant="subtle" color="gray" disabled={shown.isBusy} onClick={() => apply(true)}>
            Reset everything
          </Button>
          <Button
            disabled={shown.isBusy || !Object.keys(change).length}
            onClick={() => apply(false)}
          >
            Read again
          </Button>
        </Group>
      </Stack>
    </Drawer>
  );
}
