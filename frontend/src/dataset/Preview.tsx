import { ActionIcon, Group, Table, Text } from "@mantine/core";
import { IconChevronLeft, IconChevronRight } from "@tabler/icons-react";
import { useState } from "react";

import { api } from "../api/client";
import { number } from "../ui/format";
import { Pager } from "../ui/Pager";
import { Loaded } from "../ui/states";
import { KindIcon } from "./ColumnRow";
import { type Shown, STEADY } from "./useShown";

const ROWS = 20;
const COLUMNS = 50;

export function Preview({ shown: { path, version } }: { shown: Shown }) {
  const [offset, setOffset] = useState(0);
  const [first, setFirst] = useState(0);
  const width = version.n_columns ?? 0;
  const query = api.useQuery(
    "get",
    "/datasets/{dataset_id}/preview",
    {
      params: {
        path,
        query: { version: version.number, limit: ROWS, offset, first_column: first },
      },
    },
    STEADY,
  );
  const step = (to: number, Icon: typeof IconChevronLeft, label: string) => (
    <ActionIcon
      variant="default"
      aria-label={label}
      disabled={to < 0 || to >= width}
      onClick={() => setFirst(to)}
    >
      <Icon size={16} />
    </ActionIcon>
  );
  return (
    <>
      {width > COLUMNS && (
        <Group justify="end" gap={6} mb="xs">
          <Text size="xs" c="dimmed" mr={4}>
            Columns {number(first + 1)} to {number(Math.min(width, first + COLUMNS))} of{" "}
            {number(width)}
          </Text>
          {step(first - COLUMNS, IconChevronLeft, "Previous columns")}
          {step(first + COLUMNS, IconChevronRight, "Next columns")}
        </Group>
      )}
      <Loaded query={query} height={420}>
        {({ columns, rows }) => (
          <div className="preview" role="region" aria-label="Rows as they were read" tabIndex={0}>
            <Table verticalSpacing={5} highlightOnHover>
              <Table.Thead>
                <Table.Tr>
                  <Table.Th>Row</Table.Th>
                  {columns.map(({ name, kind }) => (
                    <Table.Th key={name} title={name}>
                      <Group gap={5} wrap="nowrap" justify={kind === "numeric" ? "end" : "start"}>
                        <KindIcon kind={kind} /> {name}
                      </Group>
                    </Table.Th>
                  ))}
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {rows.map((row, at) => (
                  <Table.Tr key={at}>
                    <Table.Td c="dimmed">{number(offset + at + 1)}</Table.Td>
                    {columns.map(({ name, kind }, position) => (
                      <Table.Td key={name} data-kind={kind} title={row[position] ?? undefined}>
                        {row[position] ?? <span className="missing">missing</span>}
                      </Table.Td>
                    ))}
                  </Table.Tr>
                ))}
              </Table.Tbody>
            </Table>
          </div>
        )}
      </Loaded>
      <Pager page={{ total: version.n_rows ?? 0, limit: ROWS, offset }} onChange={setOffset} />
    </>
  );
}
