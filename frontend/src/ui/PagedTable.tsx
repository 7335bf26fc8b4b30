import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { DataTable, type DataTableProps } from "./DataTable";
import { Pager, type Paging } from "./Pager";
import { Loaded } from "./states";

interface Props<Item> extends Omit<DataTableProps<Item>, "items"> {
  query: UseQueryResult<Paging & { items: Item[] }, unknown>;
  onPage: (offset: number) => void;
  /** Shown in place of a table without rows. */
  empty?: ReactNode;
}

/** One of the API's lists, a page at a time. */
export function PagedTable<Item>({ query, onPage, empty, ...table }: Props<Item>) {
  return (
    <Loaded query={query}>
      {(page) =>
        page.total ? (
          <>
            <DataTable minWidth={720} items={page.items} {...table} />
            <Pager page={page} onChange={onPage} />
          </>
        ) : (
          empty
        )
      }
    </Loaded>
  );
}
