import { Anchor, Box, Button, DataList, Group, Menu, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import {
  IconAdjustmentsHorizontal,
  IconArrowsDiff,
  IconBulb,
  IconCheck,
  IconChevronDown,
  type TablerIcon,
} from "@tabler/icons-react";
import type { ReactNode } from "react";

import type { Change, ReadingRead } from "../api/schema";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { ReadingDrawer } from "./ReadingDrawer";
import { type Shown, useReading } from "./useShown";
import { dayOrder, DECIMALS, ENCODINGS, FORMATS, SEPARATORS } from "./words";

const FIRST_LINES = 6;

export function ReadingPanel({ shown }: { shown: Shown }) {
  const query = useReading(shown);
  const [tuning, { open, close }] = useDisclosure();
  const [isWhole, { toggle }] = useDisclosure();
  // A query’s rows pass through a file, of which the user need not know.
  const hasFile = !shown.version.origin || shown.version.origin.kind === "objects";
  const lines = [
    ...shown.version.changes.map((text) => (
      <Line key={`change ${text}`} icon={IconArrowsDiff} label="Changed" text={text} />
    )),
    ...(query.data?.findings ?? []).map(({ level, text, changes, part }) => (
      <Line key={text} icon={level === "hint" ? IconBulb : IconCheck} label={level} text={text}>
        {shown.canEdit && <Offers {...{ changes, part, shown }} quiet={level === "note"} />}
      </Line>
    )),
  ];
  return (
    <Panel
      title={hasFile ? "How the file was read" : "How the rows were read"}
      actions={
        shown.canEdit && (
          <Button
            variant="default"
            size="xs"
            leftSection={<IconAdjustmentsHorizontal size={16} />}
            onClick={open}
          >
            Change
          </Button>
        )
      }
    >
      <Loaded query={query} height={90}>
        {(reading) => hasFile && <Settings reading={reading} />}
      </Loaded>
      {query.data && !hasFile && lines.length === 0 && (
        <Text size="sm" c="dimmed">
          There is nothing to note.
        </Text>
      )}
      {lines.length > 0 && (
        <ul className="findings">{isWhole ? lines : lines.slice(0, FIRST_LINES)}</ul>
      )}
      {lines.length > FIRST_LINES && (
        <Anchor component="button" size="sm" mt={6} onClick={toggle}>
          {isWhole ? "Show fewer" : `Show ${count(lines.length - FIRST_LINES, "more note")}`}
        </Anchor>
      )}
      {tuning && <ReadingDrawer shown={shown} onClose={close} />}
    </Panel>
  );
}

function Settings({ reading: { settled, kinds } }: { reading: ReadingRead }) {
  const { format, encoding, separator, header_rows, decimal, day_first } = settled;
  const facts = {
    Format: format && (FORMATS[format] ?? format),
    [format === "excel" ? "Sheet" : "File"]: settled.sheet,
    Encoding: encoding && (ENCODINGS[encoding] ?? encoding.replace("-sig", "").toUpperCase()),
    Separator: separator && (SEPARATORS[separator] ?? separator),
    Header: header_rows !== null && (header_rows ? count(header_rows, "row") : "None"),
    "Decimal mark": format === "delimited" && kinds.numeric && decimal && DECIMALS[decimal],
    Dates: day_first !== null && dayOrder(day_first),
    Layout: settled.transpose && "Transposed",
  };
  return (
    <DataList orientation="vertical" className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <DataList.Item key={name}>
            <DataList.ItemLabel fz="xs">{name}</DataList.ItemLabel>
            <DataList.ItemValue fw={540}>{value}</DataList.ItemValue>
          </DataList.Item>
        ))}
    </DataList>
  );
}

interface LineProps {
  icon: TablerIcon;
  label: string;
  text: string;
  children?: ReactNode;
}

function Line({ icon: Icon, label, text, children }: LineProps) {
  return (
    <li data-level={label}>
      <Icon size={17} role="img" aria-label={label} />
      <Text size="sm" flex="1 1 min(320px, 100% - 27px)">
        {text}
      </Text>
      <Box ml="auto">{children}</Box>
    </li>
  );
}

interface OffersProps {
  changes: Change[];
  part: string | null;
  shown: Shown;
  quiet: boolean;
}

function Offers({ changes, part, shown, quiet }: OffersProps) {
  const look = {
    size: "compact-xs",
    disabled: shown.isBusy,
    variant: quiet ? "subtle" : "default",
  };
  if (changes.length <= 2) {
    return (
      <Group gap={6}>
        {changes.map(({ label, options }) => (
          <Button key={label} {...look} maw={260} onClick={() => shown.reread(options, { part })}>
            {label}
          </Button>
        ))}
      </Group>
    );
  }
  return (
    <Menu>
      <Menu.Target>
        <Button {...look} rightSection={<IconChevronDown size={14} />}>
          Choose another
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {changes.map(({ label, options }) => (
          <Menu.Item key={label} onClick={() => shown.reread(options, { part })}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
