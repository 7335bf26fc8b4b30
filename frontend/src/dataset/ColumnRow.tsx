import { ActionIcon, Button, Group, Menu, Table, Text, Tooltip } from "@mantine/core";
import { IconBulb, IconChevronDown, IconInfoCircle, IconPencil } from "@tabler/icons-react";
import { Fragment } from "react";

import type { ColumnRead } from "../api/schema";
import { count, number, percent } from "../ui/format";
import type { Shown } from "./useShown";
import { isOffMap, type Kind, KINDS } from "./words";

interface Props {
  column: ColumnRead;
  shown: Shown;
}

export function ColumnRow({ column, shown, onEdit }: Props & { onEdit: (c: ColumnRead) => void }) {
  const { name, missing, distinct } = column;
  const share = missing / (shown.version.n_rows ?? 1);
  return (
    <Table.Tr className="column-row">
      <Table.Td>
        <Group gap={4} wrap="nowrap">
          <Text size="sm" fw={560} truncate title={name}>
            {name}
          </Text>
          {column.findings.length > 0 && <Findings {...{ column, shown }} />}
        </Group>
      </Table.Td>
      <Table.Td>
        <KindMenu {...{ column, shown }} />
      </Table.Td>
      <Table.Td>
        {isOffMap(column.kind) ? (
          <Text size="xs" c="dimmed">
            Kept off the map
          </Text>
        ) : (
          <Histogram column={column} />
        )}
      </Table.Td>
      <Table.Td>
        <Text size="sm" c="dimmed" truncate>
          {valuesOf(column)}
        </Text>
      </Table.Td>
      <Table.Td ta="right" c={missing ? undefined : "dimmed"}>
        {missing > 0 && (
          <Text span size="xs" c="dimmed" mr={8}>
            {share < 0.01 ? "<1%" : percent(share)}
          </Text>
        )}
        {number(missing)}
      </Table.Td>
      <Table.Td ta="right">{number(distinct)}</Table.Td>
      <Table.Td>
        {shown.canEdit && (
          <Tooltip
            label={column.kind === "ordered" ? "Missing values and order" : "Missing values"}
          >
            <ActionIcon
              variant="subtle"
              color="gray"
              display="flex"
              aria-label={`Edit ${name}`}
              onClick={() => onEdit(column)}
            >
              <IconPencil size={16} />
            </ActionIcon>
          </Tooltip>
        )}
      </Table.Td>
    </Table.Tr>
  );
}

function valuesOf({ kind, low, high, distinct, histogram }: ColumnRead) {
  if (low === null || high === null) {
    const commonest = histogram.map(({ label }) => label);
    return [...commonest, ...(distinct > commonest.length ? ["…"] : [])].join(", ");
  }
  const areYears = /^(1[89]|2[01])\d\d$/;
  const isKept = kind !== "numeric" || (areYears.test(low) && areYears.test(high));
  const [from, to] = [low, high].map((end) => (isKept ? end : number(Number(end))));
  return low === high ? `Always ${from}` : `${from} to ${to}`;
}

function Histogram({ column: { name, kind, histogram } }: Pick<Props, "column">) {
  const tallest = Math.max(...histogram.map((bar) => bar.count));
  return (
    <div className="histogram" role="img" aria-label={`Distribution of ${name}`}>
      {histogram.map((bar, position) => (
        <div key={position} title={bar.count ? `${bar.label}: ${count(bar.count, "row")}` : ""}>
          <div
            style={{
              height: bar.count && `max(1.5px, ${(100 * bar.count) / tallest}%)`,
              background: `var(--mantine-color-${KINDS[kind].color}-5)`,
            }}
          />
        </div>
      ))}
    </div>
  );
}

export function KindIcon({ kind }: { kind: Kind }) {
  const { icon: Icon, color } = KINDS[kind];
  return <Icon size={15} color={`var(--mantine-color-${color}-6)`} style={{ flex: "none" }} />;
}

function KindMenu({ column: { name, kind }, shown }: Props) {
  if (!shown.canEdit) {
    return (
      <Group gap={8}>
        <KindIcon kind={kind} /> {KINDS[kind].label}
      </Group>
    );
  }
  return (
    <Menu shadow="md" position="bottom-start" width={170}>
      <Menu.Target>
        <Button
          variant="default"
          size="compact-sm"
          fw={450}
          w={128}
          className="kind"
          aria-label={`Kind of ${name}: ${KINDS[kind].label}`}
          leftSection={<KindIcon kind={kind} />}
          rightSection={<IconChevronDown size={13} />}
        >
          {KINDS[kind].label}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {(Object.keys(KINDS) as Kind[]).map((other) => (
          <Menu.Item
            key={other}
            leftSection={<KindIcon kind={other} />}
            disabled={other === kind || shown.isBusy}
            onClick={() => shown.reread({ kinds: { [name]: other } })}
          >
            {KINDS[other].label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function Findings({ column: { name, findings }, shown }: Props) {
  const hasHint = findings.some(({ level }) => level === "hint");
  return (
    <Menu shadow="md" position="bottom-start" width={320}>
      <Menu.Target>
        <ActionIcon
          size="sm"
          variant={hasHint ? "light" : "subtle"}
          color={hasHint ? "yellow" : "gray"}
          aria-label={`${hasHint ? "Hints" : "Notes"} on ${name}`}
        >
          {hasHint ? <IconBulb size={15} /> : <IconInfoCircle size={15} />}
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {findings.map(({ text, changes }, position) => (
          <Fragment key={text}>
            {position > 0 && <Menu.Divider />}
            <Menu.Label className="users-text sentence">{text}</Menu.Label>
            {changes.map(({ label, options }) => (
              <Menu.Item
                key={label}
                disabled={!shown.canEdit || shown.isBusy}
                onClick={() => shown.reread(options)}
              >
                {label}
              </Menu.Item>
            ))}
          </Fragment>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
