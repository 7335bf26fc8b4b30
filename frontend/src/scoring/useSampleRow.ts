import { api, IMMUTABLE } from "../api/client";
import type { MapColumn } from "../api/schema";

export type Cells = Record<string, string | null>;

/** The body that scores one row. As text, 1.234 would be read by the file's own decimal mark. */
export function scoreRequest(columns: MapColumn[], row: Cells) {
  const typed = columns.map(({ column, kind }) => {
    const text = row[column];
    const isNumber = kind === "numeric" && text?.trim() && Number.isFinite(+text);
    return [column, isNumber ? +text! : text] as const;
  });
  return { rows: [Object.fromEntries(typed)] };
}

/** A map's columns, and the values that its table's first row has in them. */
export function useSampleRow(analysisId: string) {
  const path = { analysis_id: analysisId };
  const listed = api.useQuery(
    "get",
    "/analyses/{analysis_id}/map/columns",
    { params: { path, query: { limit: 1000 } } },
    IMMUTABLE,
  );
  const columns = listed.data?.items.filter(({ on_map }) => on_map);
  const query = api.useQuery(
    "get",
    "/analyses/{analysis_id}/rows",
    { params: { path, query: { limit: 1 } } },
    {
      ...IMMUTABLE,
      enabled: !!columns,
      select: (page): Cells =>
        Object.fromEntries(
          (columns ?? []).map(({ column }) => [
            column,
            page.items[0].values[page.columns.indexOf(column)] ?? null,
          ]),
        ),
    },
  );
  return { columns: columns ?? [], query };
}
