import { Table } from "@mantine/core";

import type { ExpertReport } from "../api/schema";
import { percent } from "../ui/format";
import { Note } from "../ui/text";

const FIGURES: [string, (expert: ExpertReport) => number | null | undefined][] = [
  ["ERS", (expert) => expert.ers],
  ["Held-out accuracy", (expert) => expert.held_out_accuracy],
  ["Held-out probability", (expert) => expert.held_out_probability],
  ["Correctness", (expert) => expert.criteria?.correctness],
  ["Accuracy", (expert) => expert.criteria?.accuracy],
  ["Separation", (expert) => expert.criteria?.separation],
  ["Confidence", (expert) => expert.criteria?.confidence],
];

export function ExpertTable({ experts }: { experts: ExpertReport[] }) {
  const rows: [string, (string | number)[]][] = [
    ["Columns", experts.map(({ columns }) => columns.length)],
    ...FIGURES.filter(([, of]) => experts.some((expert) => of(expert) != null)).map(
      ([label, of]): [string, string[]] => [
        label,
        experts.map(of).map((share) => (share == null ? "–" : percent(share))),
      ],
    ),
  ];
  return (
    <>
      <Table.ScrollContainer
        type="native"
        minWidth={0}
        role="group"
        aria-label="Experts"
        tabIndex={0}
      >
        <Table mt="md" fz="xs" horizontalSpacing={4} verticalSpacing={5}>
          <Table.Thead>
            <Table.Tr>
              <Table.Td />
              {experts.map(({ name, label }) => (
                <Table.Th key={name} data-right>
                  {label}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {rows.map(([label, values]) => (
              <Table.Tr key={label} data-right>
                <Table.Th scope="row" fw={500}>
                  {label}
                </Table.Th>
                {values.map((value, index) => (
                  <Table.Td key={index}>{value}</Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
      <Note mt="xs">
        ERS is the share of an expert’s columns that were chosen. Held-out probability is what its
        columns give the true class of rows that it did not search, and sets its share of the vote.
        Correctness, accuracy, separation and confidence are for the experts that train a
        classifier; they are measured on the rows that it searched, so they flatter.
      </Note>
    </>
  );
}
