import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";

import { http, INLINE_ERROR } from "./client";
import { useOnce } from "./once";

/**
 * A dialog's write to a thing in a `collection` such as `/schedules`. It takes only the fields that
 * the user changed.
 *
 * A colleague's change of other fields is no obstacle. If they changed the same field, the first
 * try is refused, and a second replaces what they wrote.
 */
export function useRevise<Thing extends { id: string }>(
  collection: string,
  opened: Thing,
  onSuccess: () => void,
) {
  const seen = useRef(opened);
  // Every such collection has the same routes, so those of datasets lend their types.
  const route = `${collection}/{dataset_id}` as "/datasets/{dataset_id}";
  const params = { path: { dataset_id: opened.id } };

  async function revise(changes: Partial<Thing>) {
    const found = await http.GET(route, { params });
    if (found.error) throw found.error;
    const [before, current] = [seen.current, found.data as unknown as Thing];
    seen.current = current;
    const fields = Object.keys(changes) as (keyof Thing & string)[];
    const clash = fields.find(
      (field) => JSON.stringify(before[field]) !== JSON.stringify(current[field]),
    );
    if (clash) {
      const value = current[clash] ?? "";
      const to = typeof value === "object" ? "" : ` to “${String(value)}”`;
      const what = `“${clash.replaceAll("_", " ")}”${to}`;
      throw new Error(`Someone changed ${what} while you were editing. Save again to replace it.`);
    }
    const body = { ...changes, revision: found.data.revision } as never;
    const { error } = await http.PATCH(route, { params, body });
    if (error) throw error;
  }
  return useOnce(useMutation({ ...INLINE_ERROR, mutationFn: revise, onSuccess }));
}
