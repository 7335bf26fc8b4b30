import { Chip, Group } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { useState } from "react";

import { api, IMMUTABLE_KEEP_LAST } from "../api/client";
import { number } from "../ui/format";
import { Pager, usePaging } from "../ui/Pager";
import { SearchInput } from "../ui/SearchInput";
import { Empty, Loaded } from "../ui/states";
import { ColumnTable } from "./ColumnTable";
import { type Shown, useReading } from "./useShown";
import { type Kind, KINDS } from "./words";

type Filter = Kind | "all" | "hinted";

export function Columns({ shown }: { shown: Shown }) {
  const [search, setSearch] = useState("");
  const [filter, setFilter] = useState<Filter>("all");
  const [paging, setOffset] = usePaging(30, [filter, search, shown.version.n_columns]);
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
          ...paging,
        },
      },
    },
    IMMUTABLE_KEEP_LAST,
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
        <SearchInput name="Find a column" onSearch={setSearch} />
      </Group>
      <Loaded query={query} height={320}>
        {(page) => (
          <>
            {page.items.length ? (
              <ColumnTable columns={page.items} shown={shown} />
            ) : (
              <Empty icon={IconSearch} title="No such column">
                Try another name, or show all columns.
              </Empty>
            )}
            <Pager page={page} onChange={setOffset} />
          </>
        )}
      </Loaded>
    </>
  );
}
