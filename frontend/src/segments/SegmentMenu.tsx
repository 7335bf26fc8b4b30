import { ActionIcon, ColorSwatch, Menu } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";

import type { SegmentProfile } from "../api/schema";
import { useSavedSegments, useView } from "../explorer/useView";
import type { Draft } from "./DraftDialog";
import { useEditSegments } from "./useEditSegments";

interface Props {
  segment: SegmentProfile;
  others: SegmentProfile[];
  onDraft: (draft: Draft) => void;
}

export function SegmentMenu({ segment, others, onDraft }: Props) {
  const { edit, canEdit, revision } = useEditSegments();
  const { count: previewing } = useView();
  // Names and notes go on the saved segment of this number, which a preview may not have yet.
  const { data, isPlaceholderData } = useSavedSegments(revision);
  const saved = !isPlaceholderData && data?.segments.find(({ id }) => id === segment.id);
  if (!canEdit) return null;

  const drafting = (action: Draft["action"]) => ({
    disabled: !saved,
    onClick: () => saved && onDraft({ action, segment: saved, revision }),
  });
  return (
    <Menu width={280}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" aria-label={`Edit segment ${segment.id}`}>
          <IconDots size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown mah={420} style={{ overflowY: "auto" }}>
        <Menu.Item {...drafting("rename")}>Rename</Menu.Item>
        <Menu.Item {...drafting("annotate")}>
          {segment.note ? "Edit the note" : "Add a note"}
        </Menu.Item>
        {previewing ? (
          <Menu.Label>
            Save this cut to {saved ? "merge its segments" : "edit this segment"}.
          </Menu.Label>
        ) : (
          <>
            {others.length > 0 && <Menu.Label>Merge into</Menu.Label>}
            {others.map(({ id, name, colour }) => (
              <Menu.Item
                key={id}
                leftSection={<ColorSwatch color={colour} />}
                onClick={() => edit({ action: "merge", segments: [id, segment.id] })}
              >
                {name}
              </Menu.Item>
            ))}
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
