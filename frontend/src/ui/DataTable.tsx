import { Table, type TableProps, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";

import { useIsPhone } from "./phone";

export interface Column<Item> {
  /** Left out for a column of buttons. */
  title?: ReactNode;
  cell: (item: Item, index: number) => ReactNode;
  width?: number | string;
  /** Set to the right, as figures are. */
  right?: boolean;
  dimmed?: boolean;
  /** For text of any length. Other cells keep to one line. */
  wraps?: boolean;
}

export interface DataTableProps<Item> extends TableProps {
  items: Item[];
  /** Falsy entries are left out. */
  columns: (Column<Item> | false | undefined)[];
  /** Needed where cells hold state, such as an open dialog. */
  keyOf?: (item: Item) => string;
  isChosen?: (item: Item) => boolean;
  /** Below this width the table scrolls sideways. On a phone, its rows wrap instead. */
  minWidth?: number;
  maxHeight?: number;
  /** Names a table that scrolls, and lets the keyboard reach it. */
  scrollLabel?: string;
}

export function DataTable<Item>(props: DataTableProps<Item>) {
  const { items, columns, keyOf, isChosen, minWidth = 0, maxHeight, scrollLabel, ...table } = props;
  const present = columns.filter((column) => !!column);
  const wrapping = useIsPhone() && minWidth > 0;
  return (
    <Table.ScrollContainer
      type="native"
      minWidth={wrapping ? 0 : minWidth}
      maxHeight={maxHeight}
      {...(scrollLabel && { role: "group", "aria-label": scrollLabel, tabIndex: 0 })}
    >
      <Table data-table data-wrapping={wrapping || undefined} {...table}>
        <Table.Thead>
          <Table.Tr>
            {present.map(({ title, width, right }, position) => (
              <Table.Th key={position} w={width} data-right={right || undefined}>
                {title ?? <VisuallyHidden>Actions</VisuallyHidden>}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {items.map((item, index) => (
            <Table.Tr
              key={keyOf?.(item) ?? index}
              bg={isChosen?.(item) ? "var(--wash)" : undefined}
            >
              {present.map(({ title, cell, right, dimmed, wraps }, position) => (
                <Table.Td
                  key={position}
                  c={dimmed ? "dimmed" : undefined}
                  data-right={right || !title || undefined}
                  data-wraps={wraps}
                  data-title={typeof title === "string" ? title : undefined}
                >
                  {cell(item, index)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}
