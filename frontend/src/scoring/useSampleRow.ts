import { api, IMMUTABLE } from "../api/client";
import type { ScoreColumn } from "../api/schema";

export type Cells = Record<string, string | null>;

/** A wide table has thousands of optional columns, which no form could show. */
const MAX_OPTIONAL = 60;

/** The body that scores one row. As text, 1.234 would be read by the file's own decimal mark. */
export function scoreRequest(columns: ScoreColumn[], row: Cells) {
  const typed = columns.map(({ column, kind }) => {
    const text = row[column];
    const isNumber = kind === "numeric" && text?.trim() && Number.isFinite(+text);
    return [column, isNumber ? +text! : text] as const;
  });
  return { rows: [Object.fromEntries(typed)] };
}

/** The columns that scoring uses, and the values that the table's first row has in them. */
export function useSampleRow(analysisId: string) {
  const route = "/analyses/{analysis_id}/score/columns";
  const request = { params: { path: { analysis_id: analysisId }, query: { limit: 1000 } } };
  const listed = api.useQuery("get", route, request, IMMUTABLE).data?.items ?? [];
  const query = api.useQuery("get", route, request, {
    ...IMMUTABLE,
    select: ({ items }): Cells =>
      Object.fromEntries(items.map(({ column, example }) => [column, example])),
  });
  const nRequired = listed.filter(({ required }) => required).length;
  return { columns: listed.slice(0, nRequired + MAX_OPTIONAL), query };
}
