import { Button, Menu } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import type { PageRevisionRead } from "../api/schema";
import { number, when } from "./format";
import { Note } from "./text";

interface Props {
  part: "segments" | "tree";
  current: number;
  canEdit: boolean;
  /** Describes revision 0. */
  first: string;
  onRestore: (revision: number) => void;
}

const nextOffset = ({ offset, limit, total }: PageRevisionRead) =>
  offset + limit < total ? offset + limit : undefined;

/** Who changed a part of the analysis, and how. Choosing an entry goes back to it. */
export function HistoryMenu({ part, current, canEdit, first, onRestore }: Props) {
  const { data, fetchNextPage } = api.useInfiniteQuery(
    "get",
    `/analyses/{analysis_id}/${part}/revisions`,
    { params: { path: useAnalysis().path } },
    { pageParamName: "offset", initialPageParam: 0, getNextPageParam: nextOffset },
  );
  // An edit between two pages moves an entry from one to the next, so it may come twice.
  const entries = data?.pages.flatMap(({ items }) => items) ?? [];
  const revisions = [...new Map(entries.map((entry) => [entry.revision, entry])).values()];
  if (!revisions.length) return null;
  const older = revisions.at(-1)!.revision - 1;
  const restore = (to: number) => ({
    disabled: !canEdit || to === current,
    onClick: () => onRestore(to),
  });
  return (
    <Menu width={340}>
      <Menu.Target>
        <Button size="xs" variant="default" leftSection={<IconHistory size={15} />}>
          History
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah={420} style={{ overflowY: "auto" }}>
        <Menu.Label>Go back to how it was after</Menu.Label>
        {revisions.map(({ revision, change, author, created_at }) => (
          <Menu.Item key={revision} {...restore(revision)}>
            {author ?? "Mixatlas"} {change}
            <Note>{when(created_at)}</Note>
          </Menu.Item>
        ))}
        {older > 0 && (
          <Menu.Item fw={580} closeMenuOnClick={false} onClick={() => fetchNextPage()}>
            Show older edits ({number(older)})
          </Menu.Item>
        )}
        <Menu.Item {...restore(0)}>{first}</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
