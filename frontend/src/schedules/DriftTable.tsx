import { Badge, Button, ColorSwatch, Group, Table, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";

import type { Bin, Drift, NewValues, Shift } from "../api/schema";
import { count, percent } from "../ui/format";
import { Panel } from "../ui/Panel";

const EARLIER = "rgba(128, 138, 155, 0.45)";
const NEW = "var(--mantine-color-atlas-6)";
const ROLES = { map: "On the map", target: "The target", other: "Off the map" };
const FEWEST_SHOWN = 4;

export function DriftTable({ drift }: { drift: Drift }) {
  const [whole, { toggle }] = useDisclosure();
  const shifts = [
    ...drift.columns.map((column) => ({ ...column, scope: ROLES[column.role] })),
    ...[drift.segments, drift.fit, drift.link].flatMap((shift) =>
      shift ? { ...shift, scope: "The whole map" } : [],
    ),
  ].sort((a, b) => +b.shifted - +a.shifted || b.psi - a.psi);
  const notable = Math.max(FEWEST_SHOWN, shifts.filter(({ shifted }) => shifted).length);
  const legend = [
    [EARLIER, count(drift.rows_before, "earlier row")],
    [NEW, count(drift.rows_after, "new row")],
  ].map(([colour, label]) => (
    <Group key={label} gap={6} fz="xs" c="dimmed" wrap="nowrap" visibleFrom="sm">
      <ColorSwatch color={colour} size={10} radius={2} withShadow={false} />
      {label}
    </Group>
  ));
  return (
    <Panel title="Drift" description={drift.sentence} actions={legend} pb="sm">
      {drift.new_values.map((found) => (
        <Novelty key={found.column} {...found} />
      ))}
      <Table.ScrollContainer minWidth={720} type="native">
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>What</Table.Th>
              <Table.Th>Shares of rows</Table.Th>
              <Table.Th>Largest change</Table.Th>
              <Table.Th ta="right">Shift (PSI)</Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody style={{ overflowWrap: "anywhere" }}>
            {shifts.slice(0, whole ? undefined : notable).map((shift) => (
              <Row key={shift.scope + shift.name} {...shift} />
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
      {shifts.length > notable && (
        <Button size="compact-sm" variant="subtle" mt="xs" onClick={toggle}>
          {whole ? "Show fewer" : `Show ${shifts.length - notable} more that have not shifted`}
        </Button>
      )}
    </Panel>
  );
}

function Novelty({ column, n_values, rows, commonest }: NewValues) {
  const more = n_values > commonest.length && ` and ${n_values - commonest.length} more`;
  return (
    <Text size="sm" mb="xs" style={{ overflowWrap: "anywhere" }}>
      <Text span inherit fw={580}>
        {column}
      </Text>{" "}
      has {count(n_values, "new value")}, in {count(rows, "row")}:{" "}
      {commonest.map((value) => `“${value}”`).join(", ")}
      {more}.
    </Text>
  );
}

function Row({ name, scope, bins, sentence, psi, shifted }: Shift & { scope: string }) {
  return (
    <Table.Tr>
      <Table.Td fw={560} w="26%">
        {name}
        <Text size="xs" c="dimmed">
          {scope}
        </Text>
      </Table.Td>
      <Table.Td w={220}>
        <Bars bins={bins} />
      </Table.Td>
      <Table.Td c={shifted ? undefined : "dimmed"}>{sentence}</Table.Td>
      <Table.Td w={140}>
        <Group justify="end" gap="xs" wrap="nowrap">
          {shifted && <Badge color="grape">Shifted</Badge>}
          {psi.toFixed(2)}
        </Group>
      </Table.Td>
    </Table.Tr>
  );
}

function Bars({ bins }: { bins: Bin[] }) {
  const top = Math.max(...bins.flatMap(({ before, after }) => [before, after]));
  const bar = (share: number) => ({ y: 1 - share / top, height: share / top, width: 0.4 });
  const slots = Math.max(bins.length, 10);
  return (
    <svg
      width={190}
      height={32}
      viewBox={`0 0 ${slots} 1`}
      preserveAspectRatio="none"
      display="block"
      aria-hidden
    >
      {bins.map(({ label, before, after }, x) => (
        <g key={x}>
          <title>{`${label}: ${percent(before, 1)} earlier, ${percent(after, 1)} now`}</title>
          <rect x={x} {...bar(before)} fill={EARLIER} />
          <rect x={x + 0.4} {...bar(after)} fill={NEW} />
        </g>
      ))}
    </svg>
  );
}
