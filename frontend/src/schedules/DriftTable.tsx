import { Badge, Button, ColorSwatch, Group, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";

import type { Bin, Drift, NewValues, Shift } from "../api/schema";
import { type Column, DataTable } from "../ui/DataTable";
import { count, percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { BAR_COLOURS, ShareBars } from "../ui/ShareBars";
import { Note } from "../ui/text";

const ROLES = { map: "On the map", target: "The target", other: "Off the map" };
const FEWEST_SHOWN = 4;

const binOf = ({ label, before, after }: Bin) => ({
  title: `${label}: ${percent(before, 1)} earlier, ${percent(after, 1)} now`,
  focus: after,
  base: before,
});

const COLUMNS: Column<Shift & { scope: string }>[] = [
  {
    title: "What",
    width: "26%",
    wraps: true,
    cell: ({ name, scope }) => (
      <>
        <Text inherit fw={560}>
          {name}
        </Text>
        <Note>{scope}</Note>
      </>
    ),
  },
  {
    title: "Shares of rows",
    width: 220,
    cell: ({ bins }) => <ShareBars width={190} slots={10} bins={bins.map(binOf)} />,
  },
  {
    title: "Largest change",
    wraps: true,
    cell: ({ sentence, shifted }) => (
      <Text inherit c={shifted ? undefined : "dimmed"}>
        {sentence}
      </Text>
    ),
  },
  {
    title: "Shift (PSI)",
    width: 140,
    right: true,
    cell: ({ psi, shifted }) => (
      <>
        {shifted && (
          <Badge color="grape" mr="xs">
            Shifted
          </Badge>
        )}
        {psi.toFixed(2)}
      </>
    ),
  },
];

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
    [BAR_COLOURS.base, count(drift.rows_before, "earlier row")],
    [BAR_COLOURS.focus, count(drift.rows_after, "new row")],
  ].map(([colour, label]) => (
    <Group key={label} gap={6} fz="xs" c="dimmed" wrap="nowrap" visibleFrom="sm">
      <ColorSwatch color={colour} radius={2} />
      {label}
    </Group>
  ));
  return (
    <Panel title="Drift" description={drift.sentence} actions={legend} pb="sm">
      {drift.new_values.map((found) => (
        <Novelty key={found.column} {...found} />
      ))}
      <DataTable
        minWidth={720}
        items={whole ? shifts : shifts.slice(0, notable)}
        columns={COLUMNS}
      />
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
    <Text size="sm" mb="xs">
      <Text span inherit fw={580}>
        {column}
      </Text>{" "}
      has {count(n_values, "new value")}, in {count(rows, "row")}:{" "}
      {commonest.map((value) => `“${value}”`).join(", ")}
      {more}.
    </Text>
  );
}
