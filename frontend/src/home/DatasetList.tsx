import { Anchor, Group, Table } from "@mantine/core";
import { Link } from "react-router";

import type { DatasetRead } from "../api/schema";
import { number, when } from "../ui/format";
import { JobBadge } from "../ui/JobBadge";

export function DatasetList({ datasets }: { datasets: DatasetRead[] }) {
  return (
    <Table verticalSpacing="sm">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>Name</Table.Th>
          <Table.Th ta="right">Rows</Table.Th>
          <Table.Th ta="right">Columns</Table.Th>
          <Table.Th ta="right">Updated</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {datasets.map(({ id, name, latest, current }) => (
          <Table.Tr key={id}>
            <Table.Td>
              <Group gap="xs" wrap="nowrap">
                <Anchor
                  component={Link}
                  to={`/datasets/${id}`}
                  fw={560}
                  size="sm"
                  maw={560}
                  truncate
                >
                  {name}
                </Anchor>
                {latest.job.state !== "succeeded" && <JobBadge job={latest.job} />}
              </Group>
            </Table.Td>
            <Table.Td ta="right">{current && number(current.n_rows!)}</Table.Td>
            <Table.Td ta="right">{current && number(current.n_columns!)}</Table.Td>
            <Table.Td ta="right" c="dimmed" w={220}>
              {when(latest.created_at)}
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
