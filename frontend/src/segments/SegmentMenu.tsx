import { ActionIcon, ColorSwatch, Menu, Modal, Textarea, TextInput } from "@mantine/core";
import { IconDots } from "@tabler/icons-react";
import { useState } from "react";

import type { SegmentProfile } from "../api/schema";
import { Form } from "../ui/Form";
import { useEditSegments } from "./useEditSegments";

/** The revision is the one that the writer started from, so a colleague's edit is not overwritten. */
interface Draft {
  action: "rename" | "annotate";
  revision: number;
}

export function SegmentMenu({
  segment,
  others,
}: {
  segment: SegmentProfile;
  others: SegmentProfile[];
}) {
  const { edit, canEdit, isPending, revision } = useEditSegments();
  const [draft, setDraft] = useState<Draft>();
  const close = () => setDraft(undefined);
  if (!canEdit) return null;

  function save({ action, revision }: Draft, text: string) {
    const change = action === "rename" ? { action, name: text } : { action, note: text };
    edit({ ...change, segment: segment.id, revision }, close);
  }

  return (
    <>
      <Menu width={280}>
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" aria-label={`Edit segment ${segment.id}`}>
            <IconDots size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown mah={420} style={{ overflowY: "auto" }}>
          <Menu.Item onClick={() => setDraft({ action: "rename", revision })}>Rename</Menu.Item>
          <Menu.Item onClick={() => setDraft({ action: "annotate", revision })}>
            {segment.note ? "Edit the note" : "Add a note"}
          </Menu.Item>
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
        </Menu.Dropdown>
      </Menu>
      {draft && (
        <Modal opened onClose={close} title={segment.name}>
          <Form mutation={{ isPending }} submit="Save" onSubmit={({ text }) => save(draft, text)}>
            {draft.action === "rename" ? (
              <TextInput
                label="Name"
                description="Leave it empty for the suggested one."
                maxLength={120}
                name="text"
                defaultValue={segment.name}
                data-autofocus
              />
            ) : (
              <Textarea
                label="Note"
                description="Your team and the report show it."
                rows={5}
                maxLength={4000}
                name="text"
                defaultValue={segment.note}
                data-autofocus
              />
            )}
          </Form>
        </Modal>
      )}
    </>
  );
}
