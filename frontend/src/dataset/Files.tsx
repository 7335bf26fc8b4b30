import { Button, Group } from "@mantine/core";
import { useState } from "react";

import { api, IMMUTABLE_KEEP_LAST } from "../api/client";
import type { PartRead } from "../api/schema";
import { ConfirmButton } from "../ui/dialogs";
import { count, number } from "../ui/format";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { Note } from "../ui/text";
import { ReadingDrawer } from "./ReadingDrawer";
import { type Shown, UNTIL_SEEN } from "./useShown";

/** The files of which a version is made, in the order of their rows. */
export function Files({ shown }: { shown: Shown }) {
  const { path, version, canEdit } = shown;
  const [paging, setOffset] = usePaging(20);
  const query = api.useQuery(
    "get",
    "/datasets/{dataset_id}/parts",
    { params: { path, query: { ...paging, version: version.number } } },
    IMMUTABLE_KEEP_LAST,
  );
  const remove = api.useMutation("delete", "/datasets/{dataset_id}/parts/{part_id}", UNTIL_SEEN);
  const [tuning, setTuning] = useState<PartRead>();

  const actions = (part: PartRead) => (
    <Group gap="xs" justify="end" wrap="nowrap">
      <Button variant="subtle" size="compact-sm" onClick={() => setTuning(part)}>
        Read another way
      </Button>
      {query.data!.total > 1 && (
        <ConfirmButton
          label="Remove"
          title={`Remove ${part.filename}`}
          onConfirm={() => remove.mutate({ params: { path: { ...path, part_id: part.id } } })}
        >
          A new version is made without its {count(part.n_rows, "row")}. Earlier versions and their
          maps keep them.
        </ConfirmButton>
      )}
    </Group>
  );

  return (
    <>
      <PagedTable
        query={query}
        onPage={setOffset}
        aria-label="Files"
        columns={[
          {
            title: "File",
            wraps: true,
            cell: ({ filename, options }) => (
              <>
                {filename}
                <Note>{options.sheet}</Note>
              </>
            ),
          },
          { title: "Rows", right: true, cell: (part) => number(part.n_rows) },
          { cell: (part) => canEdit && actions(part) },
        ]}
      />
      {tuning && <ReadingDrawer shown={shown} part={tuning} onClose={() => setTuning(undefined)} />}
    </>
  );
}
