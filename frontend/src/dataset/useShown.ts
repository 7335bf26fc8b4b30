import { useSearchParams } from "react-router";

import { api, IMMUTABLE_KEEP_LAST } from "../api/client";
import { isActive } from "../api/jobs";
import type { DatasetRead, Reread, VersionRead } from "../api/schema";
import { useCanEdit } from "../shell/session";

export type Options = NonNullable<Reread["options"]>;

/** A version on screen, and the way to read its file differently. */
export function useShown(dataset: DatasetRead, version: VersionRead) {
  const [, setSearch] = useSearchParams();
  const mutation = api.useMutation("post", "/datasets/{dataset_id}/readings");
  const path = { dataset_id: dataset.id };
  return {
    version,
    path,
    canEdit: useCanEdit(dataset.project_id),
    isBusy: mutation.isPending || isActive(dataset.latest.job),
    reread: (options: Options, afresh = false) =>
      mutation.mutate(
        {
          params: { path },
          body: { options, version: version.number, afresh },
        },
        { onSuccess: () => setSearch({}, { replace: true, preventScrollReset: true }) },
      ),
  };
}

export type Shown = ReturnType<typeof useShown>;

export function useReading({ path, version }: Shown) {
  const params = { path, query: { version: version.number } };
  const enabled = version.job.state === "succeeded";
  return api.useQuery(
    "get",
    "/datasets/{dataset_id}/reading",
    { params },
    { ...IMMUTABLE_KEEP_LAST, enabled },
  );
}
