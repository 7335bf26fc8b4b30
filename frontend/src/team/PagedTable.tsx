import { Table, Text, VisuallyHidden } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import type { Person } from "../api/schema";
import { Pager } from "../ui/Pager";
import { Loaded } from "../ui/states";

export const PAGE_SIZE = 25;

export interface Column<Item> {
  /** Left out for the column of buttons. */
  title?: string;
  width?: number;
  cell: (item: Item) => ReactNode;
}

interface Props<Item> {
  query: UseQueryResult<{ items: Item[]; total: number; limit: number; offset: number }, unknown>;
  columns: Column<Item>[];
  keyOf: (item: Item) => string;
  onPage: (offset: number) => void;
  empty?: ReactNode;
}

export function PagedTable<Item>({ query, columns, keyOf, onPage, empty }: Props<Item>) {
  return (
    <Loaded query={query}>
      {(page) =>
        page.total === 0 ? (
          empty
        ) : (
          <>
            <Table.ScrollContainer minWidth={720} type="native">
              <Table verticalSpacing="sm" layout="fixed" style={{ overflowWrap: "anywhere" }}>
                <Table.Thead>
                  <Table.Tr>
                    {columns.map(({ title, width }, index) => (
                      <Table.Th key={index} w={width}>
                        {title ?? <VisuallyHidden>Actions</VisuallyHidden>}
                      </Table.Th>
                    ))}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {page.items.map((item) => (
                    <Table.Tr key={keyOf(item)}>
                      {columns.map(({ title, cell }, index) => (
                        <Table.Td key={index} ta={title ? undefined : "right"}>
                          {cell(item)}
                        </Table.Td>
                      ))}
                    </Table.Tr>
                  ))}
                </Table.Tbody>
              </Table>
            </Table.ScrollContainer>
            <Pager page={page} onChange={onPage} />
          </>
        )
      }
    </Loaded>
  );
}

export function Dimmed({ children }: { children: ReactNode }) {
  return (
    <Text size="sm" c="dimmed">
      {children}
    </Text>
  );
}

export function Who({ person }: { person: Person }) {
  return (
    <>
      <Text size="sm" fw={560}>
        {person.name}
      </Text>
      <Dimmed>{person.email}</Dimmed>
    </>
  );
}
