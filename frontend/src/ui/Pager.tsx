import { Group, Pagination } from "@mantine/core";
import { useState } from "react";

import { number } from "./format";
import { useIsPhone } from "./phone";
import { Note } from "./text";

export interface Paging {
  total: number;
  limit: number;
  offset: number;
}

/** A request's `limit` and `offset`, and the way to move. A change of `filter` goes to the first page. */
export function usePaging(limit: number, filter?: unknown) {
  const list = JSON.stringify(filter);
  const [place, setPlace] = useState({ list, offset: 0 });
  const offset = place.list === list ? place.offset : 0;
  return [{ limit, offset }, (to: number) => setPlace({ list, offset: to })] as const;
}

/** Page controls. A list that fits on one page gets none. */
export function Pager({ page, onChange }: { page: Paging; onChange: (offset: number) => void }) {
  const { total, limit, offset } = page;
  const siblings = useIsPhone() ? 0 : 1;
  if (total <= limit && !offset) return null;
  return (
    <Group justify="space-between" mt="sm">
      <Note>
        {number(offset + 1)} to {number(Math.min(total, offset + limit))} of {number(total)}
      </Note>
      <Pagination
        size="sm"
        siblings={siblings}
        total={Math.ceil(total / limit)}
        value={offset / limit + 1}
        onChange={(to) => onChange((to - 1) * limit)}
        getControlProps={(control) => ({ "aria-label": `${control} page` })}
      />
    </Group>
  );
}
