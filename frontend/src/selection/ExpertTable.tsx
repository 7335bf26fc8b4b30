import { Table, Text } from "@mantine/core";

import type { ExpertReport } from "../api/schema";
import { percent } from "../ui/format";

const FIGURES: [string, (expert: ExpertReport) => number | null | undefined][] = [
  ["ERS", (expert) => expert.ers],
  ["Held out", (expert) => expert.held_out_accuracy],
  ["Correctness", (expert) => expert.criteria?.correctness],
  ["Accuracy", (expert) => expert.criteria?.accuracy],
  ["Separation", (expert) => expert.criteria?.separation],
  ["Confidence", (expert) => expert.criteria?.confidence],
];

export function ExpertTable({ experts }: { experts: ExpertReport[] }) {
  const shown = FIGURES.filter(([, of]) => experts.some((expert) => of(expert) != null));
  return (
    <>
      <Table mt="md" horizontalSpacing={6}>
        <Table.Thead>
          <Table.Tr>
            <Table.Th>Expert</Table.Th>
            {["Columns", ...shown.map(([label]) => label)].map((label) => (
              <Table.Th key={label} ta="right">
                {label}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {experts.map((expert) => (
            <Table.Tr key={expert.name} ta="right">
              <Table.Td ta="left">
                {expert.label}{" "}
                <Text span size="xs" c="dimmed">
                  {expert.kind}
                </Text>
              </Table.Td>
              <Table.Td>{expert.columns.length}</Table.Td>
              {shown.map(([label, of]) => {
                const share = of(expert);
                return <Table.Td key={label}>{share != null && percent(share)}</Table.Td>;
              })}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      <Text size="xs" c="dimmed" mt="xs">
        ERS is the share of an expert’s columns that were chosen. A wrapper’s correctness, accuracy,
        separation and confidence are measured on the rows that it searched, so they flatter.
      </Text>
    </>
  );
}
