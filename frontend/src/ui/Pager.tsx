import { Group, Pagination, Text } from "@mantine/core";

import { number } from "./format";

interface Props {
  page: { total: number; limit: number; offset: number };
  onChange: (offset: number) => void;
}

/** Page controls for one of the API's lists. A list that fits on one page gets none. */
export function Pager({ page: { total, limit, offset }, onChange }: Props) {
  if (total <= limit && !offset) return null;
  return (
    <Group justify="space-between" mt="sm">
      <Text size="xs" c="dimmed">
        {number(offset + 1)} to {number(Math.min(total, offset + limit))} of {number(total)}
      </Text>
      <Pagination
        size="sm"
        total={Math.ceil(total / limit)}
        value={offset / limit + 1}
        onChange={(page) => onChange((page - 1) * limit)}
        getControlProps={(control) => ({ "aria-label": `${control} page` })}
      />
    </Group>
  );
}
