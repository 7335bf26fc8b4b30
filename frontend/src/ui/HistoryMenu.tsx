import { Button, Menu } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";

import { when } from "./format";
import { Note } from "./text";

interface Props {
  /** Newest first. */
  revisions: { revision: number; change: string; author: string | null; created_at: string }[];
  current: number;
  canEdit: boolean;
  /** Describes revision 0. */
  first: string;
  onRestore: (revision: number) => void;
}

/** Who changed something, and how. Choosing an entry goes back to it. */
export function HistoryMenu({ revisions, current, canEdit, first, onRestore }: Props) {
  if (!revisions.length) return null;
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
        <Menu.Item {...restore(0)}>{first}</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
