import { Chip, Group, Table, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { useState } from "react";

import { api } from "../api/client";
import type { ColumnRead } from "../api/schema";
import { number } from "../ui/format";
import { Pager } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { ColumnEditor } from "./ColumnEditor";
import { ColumnRow } from "./ColumnRow";
import { type Shown, STEADY, useReading } from "./useShown";
import { type Kind, KINDS } from "./words";

const PAGE = 30;

type Filter = Kind | "all" | "hinted";

export function Columns({ shown }: { shown: Shown }) {
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed, 150);
  const [filter, setFilter] = useState<Filter>("all");
  const [edited, setEdited] = useState<ColumnRead>();
  // A page number holds only for the list that it was chosen in.
  const list = `${filter} ${shown.version.n_columns} ${search}`;
  const [paged, setPaged] = useState({ list, offset: 0 });
  const query = api.useQuery(
    "get",
    "/datasets/{dataset_id}/columns",
    {
      params: {
        path: shown.path,
        query: {
          version: shown.version.number,
          search,
          kind: filter === "all" || filter === "hinted" ? undefined : filter,
          hinted: filter === "hinted",
          limit: PAGE,
          offset: paged.list === list ? paged.offset : 0,
        },
      },
    },
    STEADY,
  );
  const reading = useReading(shown).data;
  const hints = reading?.findings.filter(({ level }) => level === "hint") ?? [];
  const filters: [Filter, string, number][] = [
    ["all", "All", shown.version.n_columns ?? 0],
    ["hinted", "To check", new Set(hints.flatMap(({ columns }) => columns)).size],
    ...Object.entries(KINDS).map(([kind, { label }]): [Filter, string, number] => [
      kind as Kind,
      label,
      reading?.kinds[kind] ?? 0,
    ]),
  ];

  return (
    <>
      <Group justify="space-between" mb="sm">
        <Chip.Group value={filter} onChange={(to) => setFilter(to as Filter)}>
          <Group gap={6} role="radiogroup" aria-label="Columns to show">
            {filters
              .filter(([value, , n]) => n || value === filter)
              .map(([value, label, n]) => (
                <Chip key={value} value={value} size="xs" variant="light">
                  {label} {number(n)}
                </Chip>
              ))}
          </Group>
        </Chip.Group>
        <TextInput
          size="xs"
          w={240}
          aria-label="Find a column"
          placeholder="Find a column"
          leftSection={<IconSearch size={14} />}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
        />
      </Group>
      <Loaded query={query} height={320}>
        {(page) => (
          <>
            {page.items.length ? (
              <Table.ScrollContainer minWidth={820} type="native">
                <Table layout="fixed" verticalSpacing={6} aria-label="Columns">
                  <Table.Thead>
                    <Table.Tr>
                      <Table.Th>Column</Table.Th>
                      <Table.Th w={150}>Kind</Table.Th>
                      <Table.Th w={190}>Distribution</Table.Th>
                      <Table.Th>Values</Table.Th>
                      <Table.Th w={130} ta="right">
                        Missing
                      </Table.Th>
                      <Table.Th w={100} ta="right">
                        Distinct
                      </Table.Th>
                      <Table.Td w={52} />
                    </Table.Tr>
                  </Table.Thead>
                  <Table.Tbody>
                    {page.items.map((column) => (
                      <ColumnRow key={column.name} {...{ column, shown }} onEdit={setEdited} />
                    ))}
                  </Table.Tbody>
                </Table>
              </Table.ScrollContainer>
            ) : (
              <Empty icon={IconSearch} title="No such column">
                Try another name, or show all columns.
              </Empty>
            )}
            <Pager page={page} onChange={(offset) => setPaged({ list, offset })} />
          </>
        )}
      </Loaded>
      {edited && (
        <ColumnEditor column={edited} shown={shown} onClose={() => setEdited(undefined)} />
      )}
    </>
  );
}
