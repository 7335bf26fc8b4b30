import { ActionIcon, Button, Group, Menu, Text, Tooltip } from "@mantine/core";
import { IconBulb, IconChevronDown, IconInfoCircle, IconPencil } from "@tabler/icons-react";
import { Fragment, useState } from "react";

import type { ColumnRead } from "../api/schema";
import { DataTable } from "../ui/DataTable";
import { count, number, percent } from "../ui/format";
import { Note } from "../ui/text";
import { ColumnEditor } from "./ColumnEditor";
import type { Shown } from "./useShown";
import { isOffMap, type Kind, KINDS } from "./words";

interface Props {
  column: ColumnRead;
  shown: Shown;
}

/** What each column holds, and the ways to read it differently. */
export function ColumnTable({ columns, shown }: { columns: ColumnRead[]; shown: Shown }) {
  const [edited, setEdited] = useState<ColumnRead>();
  const name = (column: ColumnRead) => (
    <>
      <Group gap={4} wrap="nowrap">
        <Text size="sm" fw={560} truncate title={column.name}>
          {column.name}
        </Text>
        {column.findings.length > 0 && <Findings {...{ column, shown }} />}
      </Group>
      {column.label && (
        <Text size="xs" c="dimmed" lineClamp={2} title={column.label}>
          {column.label}
        </Text>
      )}
    </>
  );
  const missing = ({ missing: rows }: ColumnRead) => (
    <>
      <Text span size="xs" c="dimmed" mr={8}>
        {rows > 0 && percent(rows / shown.version.n_rows!)}
      </Text>
      <Text span inherit c={rows ? undefined : "dimmed"}>
        {number(rows)}
      </Text>
    </>
  );
  const edit = (column: ColumnRead) => (
    <Tooltip label={column.kind === "ordered" ? "Missing values and order" : "Missing values"}>
      <ActionIcon
        variant="subtle"
        color="gray"
        display="flex"
        aria-label={`Edit ${column.name}`}
        onClick={() => setEdited(column)}
      >
        <IconPencil size={16} />
      </ActionIcon>
    </Tooltip>
  );
  return (
    <>
      <DataTable
        aria-label="Columns"
        layout="fixed"
        verticalSpacing={6}
        minWidth={820}
        items={columns}
        keyOf={(column) => column.name}
        columns={[
          { title: "Column", cell: name },
          { title: "Kind", width: 150, cell: (column) => <KindMenu {...{ column, shown }} /> },
          {
            title: "Distribution",
            width: 190,
            cell: (column) =>
              isOffMap(column.kind) ? (
                <Note>{column.separator ? "Split into yes/no columns" : "Kept off the map"}</Note>
              ) : (
                <Histogram column={column} />
              ),
          },
          {
            title: "Values",
            dimmed: true,
            cell: (column) => (
              <Text inherit truncate>
                {valuesOf(column)}
              </Text>
            ),
          },
          { title: "Missing", width: 130, right: true, cell: missing },
          { title: "Distinct", width: 120, right: true, cell: distinctValues },
          shown.canEdit && { width: 52, cell: edit },
        ]}
      />
      {edited && (
        <ColumnEditor column={edited} shown={shown} onClose={() => setEdited(undefined)} />
      )}
    </>
  );
}

function distinctValues({ distinct, estimated }: ColumnRead) {
  return estimated ? `≈ ${number(Number(distinct.toPrecision(2)))}` : number(distinct);
}

function valuesOf({ kind, low, high, unit, distinct, histogram }: ColumnRead) {
  if (low === null || high === null) {
    const commonest = histogram.map(({ label }) => label);
    return [...commonest, ...(distinct > commonest.length ? ["…"] : [])].join(", ");
  }
  const areYears = /^(1[89]|2[01])\d\d$/;
  const isKept = kind !== "numeric" || (areYears.test(low) && areYears.test(high));
  const [from, to] = [low, high].map((end) => (isKept ? end : number(Number(end))));
  // Percentages are held as fractions, so their sign would mislead.
  const after = kind === "numeric" && unit && unit !== "%" ? ` ${unit}` : "";
  return (low === high ? `Always ${from}` : `${from} to ${to}`) + after;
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
    <Menu position="bottom-start" width={170}>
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
    <Menu position="bottom-start" width={320}>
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
            <Menu.Label className="sentence">{text}</Menu.Label>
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
