import { api, IMMUTABLE } from "../api/client";

/** The name and kind of every column of a dataset's version, for pickers. */
export function useColumns(datasetId: string, version: number) {
  const params = { path: { dataset_id: datasetId }, query: { limit: 1000, version } };
  return api.useQuery("get", "/datasets/{dataset_id}/columns", { params }, IMMUTABLE).data?.items;
}
