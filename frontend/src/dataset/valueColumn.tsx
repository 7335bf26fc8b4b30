import { Group, Text } from "@mantine/core";

import type { Column } from "../ui/DataTable";
import { KindIcon } from "./ColumnTable";
import type { Kind } from "./words";

/** One of a dataset's columns, for a `DataTable` of class "values". */
export function valueColumn<Row>(
  name: string,
  kind: Kind,
  valueOf: (row: Row) => string | null,
): Column<Row> {
  const right = kind === "numeric";
  return {
    right,
    title: (
      <Group gap={5} wrap="nowrap" justify={right ? "end" : "start"} title={name}>
        <KindIcon kind={kind} />{" "}
        <Text span inherit truncate>
          {name}
        </Text>
      </Group>
    ),
    cell(row) {
      const value = valueOf(row);
      return value === null ? (
        <span className="missing">missing</span>
      ) : (
        <span title={value}>{value}</span>
      );
    },
  };
}
