import { api, IMMUTABLE } from "../api/client";

/** The name and kind of every column of a dataset's version, for pickers. */
export function useColumns(datasetId: string, version: number) {
  const params = { path: { dataset_id: datasetId }, query: { version } };
  return api.useQuery("get", "/datasets/{dataset_id}/kinds", { params }, IMMUTABLE).data?.items;
}
