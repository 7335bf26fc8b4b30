import { ActionIcon, Group } from "@mantine/core";
import { IconChevronLeft, IconChevronRight } from "@tabler/icons-react";
import { useState } from "react";

import { api, IMMUTABLE_KEEP_LAST } from "../api/client";
import { DataTable } from "../ui/DataTable";
import { number } from "../ui/format";
import { Pager, usePaging } from "../ui/Pager";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import type { Shown } from "./useShown";
import { valueColumn } from "./valueColumn";

const COLUMNS = 50;

export function Preview({ shown: { path, version } }: { shown: Shown }) {
  const [paging, setOffset] = usePaging(20);
  const [first, setFirst] = useState(0);
  const width = version.n_columns ?? 0;
  const query = api.useQuery(
    "get",
    "/datasets/{dataset_id}/preview",
    {
      params: {
        path,
        query: { version: version.number, ...paging, first_column: first },
      },
    },
    IMMUTABLE_KEEP_LAST,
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
          <Note mr={4}>
            Columns {number(first + 1)} to {number(Math.min(width, first + COLUMNS))} of{" "}
            {number(width)}
          </Note>
          {step(first - COLUMNS, IconChevronLeft, "Previous columns")}
          {step(first + COLUMNS, IconChevronRight, "Next columns")}
        </Group>
      )}
      <Loaded query={query} height={420}>
        {({ columns, rows }) => (
          <DataTable
            className="values"
            scrollLabel="Rows as they were read"
            verticalSpacing={5}
            highlightOnHover
            items={rows}
            columns={[
              { title: "Row", dimmed: true, cell: (_, index) => number(paging.offset + index + 1) },
              ...columns.map(({ name, kind }, position) =>
                valueColumn(name, kind, (row: (typeof rows)[0]) => row[position]),
              ),
            ]}
          />
        )}
      </Loaded>
      <Pager page={{ total: version.n_rows ?? 0, ...paging }} onChange={setOffset} />
    </>
  );
}
