import {
  Button,
  Drawer,
  Group,
  Select,
  SimpleGrid,
  Stack,
  Switch,
  TagsInput,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useState } from "react";

import { useOptionSchemas } from "../api/options";
import type { PartRead } from "../api/schema";
import { NumberField } from "../ui/NumberField";
import { type Options, type Shown, useReading } from "./useShown";
import { dayOrder, DECIMALS, ENCODINGS, FORMATS, SEPARATORS, TYPED } from "./words";

const DAY_ORDERS = { true: `${dayOrder(true)}: 31/01`, false: `${dayOrder(false)}: 01/31` };
const RAGGED = { pad: "Pad with missing cells", skip: "Skip such lines" };
const UNCOUNTED = { skip_rows: null, header_rows: null, skip_footer: null };
const MOST_ROWS = { skip_rows: Infinity, header_rows: 10, skip_footer: Infinity };

type Count = keyof typeof MOST_ROWS;
type Choice = "format" | "sheet" | "encoding" | "separator" | "decimal" | "day_first" | "ragged";

interface Props {
  shown: Shown;
  /** The file whose layout to change, if not the version's own. */
  part?: PartRead;
  onClose: () => void;
}

/** Every reading option but those by column. An empty field is worked out from the file. */
export function ReadingDrawer({ shown, part, onClose }: Props) {
  const { version } = shown;
  const reading = useReading(shown, part?.id).data;
  const formatNames = useOptionSchemas("ReadOptions-Input").data?.format.examples ?? [];
  const [change, setChange] = useState<Options>({});
  const { missing, stand_ins, unify_case } = version.options;
  const stored = part ? { ...part.options, missing, stand_ins, unify_case } : version.options;
  const options = { ...stored, ...change };
  // Rows that were counted in one sheet say nothing about another.
  const set = (more: Options) =>
    setChange({ ...change, ...("sheet" in more && UNCOUNTED), ...more });
  const format = options.format ?? reading?.settled.format;
  const isText = !["excel", "parquet", "arrow"].includes(format ?? "");
  const guesses = !TYPED.includes(format ?? "");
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

  const isWrong = (name: Count) => {
    const value = options[name] ?? 0;
    return !Number.isInteger(value) || value < 0 || value > MOST_ROWS[name];
  };
  const rows = (name: Count, label: string) => (
    <NumberField
      label={label}
      placeholder={reading ? `Found ${reading.settled[name] ?? 0}` : "Automatic"}
      error={
        isWrong(name) &&
        `A whole number${name === "header_rows" ? `, ${MOST_ROWS[name]} at most` : ""}`
      }
      value={options[name] ?? ""}
      onChange={(to) => set({ [name]: to === "" ? null : to })}
    />
  );

  const toggle = (name: "transpose" | "stand_ins" | "unify_case", label: string, help: string) => (
    <Switch
      label={label}
      description={help}
      checked={options[name] ?? (name === "transpose" ? format === "geo" : guesses)}
      onChange={(event) => set({ [name]: event.currentTarget.checked })}
    />
  );

  function apply(afresh: boolean) {
    shown.reread(afresh ? {} : change, { afresh, part: part?.id });
    onClose();
  }

  const formats = Object.fromEntries(formatNames.map((name) => [name, FORMATS[name] ?? name]));
  const sheetNames = reading?.sheets ?? version.sheets;
  const sheets = Object.fromEntries(sheetNames.map((name) => [name, name]));
  const isOwnSeparator = options.separator && !(options.separator in SEPARATORS);
  return (
    <Drawer opened onClose={onClose} position="right" size={500} title="Read the file another way">
      <Stack>
        <Text size="sm" c="dimmed">
          The stored rows are read again as a new version. Earlier versions and their maps stay.
        </Text>
        <Title order={3} style={{ overflowWrap: "anywhere" }}>
          {(part ?? version).filename}
        </Title>
        <SimpleGrid cols={2}>
          {choice("format", "Format", formats)}
          {sheetNames.length > 1 && choice("sheet", "Sheet or file", sheets)}
          {isText && choice("encoding", "Encoding", ENCODINGS)}
          {isText && hasLayout && choice("separator", "Separator", SEPARATORS)}
          {isText && hasLayout && (
            <TextInput
              label="Or type a separator"
              placeholder="Such as ~"
              maxLength={1}
              value={isOwnSeparator ? options.separator! : ""}
              onChange={(event) => set({ separator: event.currentTarget.value || null })}
            />
          )}
          {isText && hasLayout && choice("ragged", "Uneven lines", RAGGED)}
        </SimpleGrid>
        {hasLayout && (
          <SimpleGrid cols={3}>
            {rows("skip_rows", "Rows above")}
            {rows("header_rows", "Header rows")}
            {rows("skip_footer", "Rows below")}
          </SimpleGrid>
        )}
        {toggle("transpose", "Transpose", "For genes in rows: the first column gives the names.")}
        <Title order={3} mt="xs">
          {reading ? "Values, in every file" : "Values"}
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
            disabled={
              shown.isBusy ||
              !Object.keys(change).length ||
              (Object.keys(MOST_ROWS) as Count[]).some(isWrong)
            }
            onClick={() => apply(false)}
          >
            Read again
          </Button>
        </Group>
      </Stack>
    </Drawer>
  );
}
