import { Autocomplete } from "@mantine/core";

import { api, IMMUTABLE } from "../../api/client";
import type { AnalysisCreate } from "../../api/schema";

interface Props {
  label: string;
  description?: string;
  request: AnalysisCreate;
  onChange: (positive: string | undefined) => void;
}

/** One of the target's classes. Its commonest values are offered, and any other can be typed. */
export function PositiveField({ request, onChange, ...text }: Props) {
  const { dataset_id, version, target } = request;
  const params = { path: { dataset_id }, query: { version, search: target ?? "", limit: 50 } };
  const options = { ...IMMUTABLE, enabled: !!target };
  const columns = api.useQuery("get", "/datasets/{dataset_id}/columns", { params }, options);
  const column = columns.data?.items.find(({ name }) => name === target);
  const bars = column?.histogram.filter(({ count }) => count > 0) ?? [];
  const areRanges = column?.kind === "numeric" && bars.length < column.distinct;
  return (
    <Autocomplete
      {...text}
      placeholder="Automatic"
      disabled={!target}
      data={areRanges ? [] : [...new Set(bars.map(({ label }) => label))]}
      filter={({ options: all }) => all}
      value={request.positive ?? ""}
      onChange={(typed) => onChange(typed || undefined)}
    />
  );
}
