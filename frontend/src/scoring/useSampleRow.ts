import { api, IMMUTABLE } from "../api/client";

export type Cells = Record<string, string | null>;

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
