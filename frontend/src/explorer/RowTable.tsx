import { Anchor, ColorSwatch, Group, Table, Text } from "@mantine/core";
import { Link } from "react-router";

import { useAnalysis } from "../analysis/useAnalysis";
import type { Row, RowPage } from "../api/schema";
import { number, percent } from "../ui/format";
import { useSegments, useView } from "./useView";

/** Rows with their place on the map. `explained` adds why each is unusual. */
export function RowTable({ page, explained }: { page: RowPage; explained?: boolean }) {
  const { analysis } = useAnalysis();
  const view = useView();
  const segments = useSegments().data?.segments;
  const side = (column: number) => (page.kinds[column] === "numeric" ? "right" : undefined);
  return (
    <div className="scrolls" tabIndex={0} role="group" aria-label="Rows">
      <Table highlightOnHover verticalSpacing={6} className="rows">
        <Table.Thead>
          <Table.Tr>
            <Table.Th ta="right">Row</Table.Th>
            <Table.Th>Segment</Table.Th>
            <Table.Th ta="right">Unit</Table.Th>
            <Table.Th ta="right">Anomaly</Table.Th>
            {explained && <Table.Th>What is unusual</Table.Th>}
            {page.columns.map((name, column) => (
              <Table.Th key={name} ta={side(column)} title={name}>
                {name}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {page.items.map((row) => {
            const segment = segments?.find(({ id }) => id === row.segment);
            const search = view.searchWith({ units: row.unit, segment: null });
            return (
              <Table.Tr key={row.number}>
                <Table.Td ta="right" c="dimmed">
                  {number(row.number)}
                </Table.Td>
                <Table.Td title={segment?.name}>
                  <Group gap={6} wrap="nowrap">
                    <ColorSwatch
                      color={segment?.colour ?? "transparent"}
                      size={10}
                      withShadow={false}
                    />
                    {row.segment}
                  </Group>
                </Table.Td>
                <Table.Td ta="right">
                  <Anchor
                    component={Link}
                    to={{ pathname: `/analyses/${analysis.id}`, search }}
                    inherit
                    aria-label={`Show unit ${row.unit} on the map`}
                    onClick={() => scrollTo({ top: 0 })}
                  >
                    {row.unit}
                  </Anchor>
                </Table.Td>
                <Table.Td ta="right">{row.anomaly.toFixed(3)}</Table.Td>
                {explained && <Reasons reasons={row.reasons} />}
                {row.values.map((value, column) => (
                  <Table.Td
                    key={column}
                    ta={side(column)}
                    title={value ?? undefined}
                    c={value === null ? "dimmed" : undefined}
                  >
                    {value ?? "–"}
                  </Table.Td>
                ))}
              </Table.Tr>
            );
          })}
        </Table.Tbody>
      </Table>
    </div>
  );
}

function Reasons({ reasons }: Pick<Row, "reasons">) {
  return (
    <Table.Td maw={520}>
      {reasons.map(({ column, value, usual, share }) => (
        <Text key={column} inherit truncate>
          <Text span inherit fw={580}>
            {column}
          </Text>{" "}
          is {value}
          <Text span inherit c="dimmed">
            {usual !== null && `, usually ${usual}`} ({percent(share)})
          </Text>
        </Text>
      ))}
    </Table.Td>
  );
}
