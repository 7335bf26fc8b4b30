import { useSearchParams } from "react-router";

import { api, IMMUTABLE_KEEP_LAST, queries } from "../api/client";
import { isActive } from "../api/jobs";
import type { DatasetRead, Reread, VersionRead } from "../api/schema";
import { useCanEdit } from "../shell/session";

export type Options = NonNullable<Reread["options"]>;

/** Mutation options that stay pending until the page knows of the version that was asked for. */
export const UNTIL_SEEN = {
  onSuccess: () => queries.invalidateQueries({ queryKey: ["get", "/datasets/{dataset_id}"] }),
};

/**
 * A version on screen, and the way to read it differently. The server makes the change to the
 * newest rows; `part` says which file a change of layout is for, if not the version's own.
 */
export function useShown(dataset: DatasetRead, version: VersionRead) {
  const [, setSearch] = useSearchParams();
  const mutation = api.useMutation("post", "/datasets/{dataset_id}/readings", UNTIL_SEEN);
  const path = { dataset_id: dataset.id };
  return {
    version,
    path,
    canEdit: useCanEdit(dataset.project_id),
    isBusy: mutation.isPending || isActive(dataset.latest.job),
    reread: (options: Options, more: Pick<Reread, "afresh" | "part"> = {}) =>
      mutation.mutate(
        { params: { path }, body: { options, version: version.number, ...more } },
        { onSuccess: () => setSearch({}, { replace: true, preventScrollReset: true }) },
      ),
  };
}

export type Shown = ReturnType<typeof useShown>;

export function useReading({ path, version }: Shown, part?: string) {
  const params = { path, query: { version: version.number, part } };
  const enabled = version.job.state === "succeeded";
  return api.useQuery(
    "get",
    "/datasets/{dataset_id}/reading",
    { params },
    { ...IMMUTABLE_KEEP_LAST, enabled },
  );
}
