import { Modal, Paper, Text, Textarea, TextInput } from "@mantine/core";

import { useAnalysis } from "../analysis/useAnalysis";
import { INLINE_ERROR, statusOf } from "../api/client";
import type { SegmentProfile } from "../api/schema";
import { useSavedSegments, useView } from "../explorer/useView";
import { Form } from "../ui/Form";
import { count } from "../ui/format";
import { Note } from "../ui/text";
import { useEditSegments } from "./useEditSegments";

/** A name or note being written, with the saved segment and the revision that it started from. */
export interface Draft {
  action: "rename" | "annotate";
  segment: SegmentProfile;
  revision: number;
}

/** After a clash it keeps the text, shows the segment as it is now, and saves over that if asked. */
export function DraftDialog({ draft, onClose }: { draft: Draft; onClose: () => void }) {
  const { action, segment } = draft;
  const { count: previewing } = useView();
  const editing = useEditSegments(INLINE_ERROR);
  const latest = useSavedSegments(useAnalysis().analysis.segments_revision).data;
  const clashed = statusOf(editing.error) === 409 && latest;
  const theirs = clashed && clashed.segments.find(({ id }) => id === segment.id);

  function save(text: string) {
    const change = action === "rename" ? { action, name: text } : { action, note: text };
    const { revision } = clashed || draft;
    editing.edit({ ...change, segment: segment.id, revision }, onClose);
  }
  return (
    <Modal opened onClose={onClose} title={segment.name}>
      <Form
        mutation={editing}
        submit={theirs ? "Save mine instead" : "Save"}
        onSubmit={({ text }) => save(text)}
      >
        {previewing && (
          <Note>
            This goes on the saved segment {segment.id}, which has {count(segment.rows, "row")}. The
            cut that you are trying is not saved.
          </Note>
        )}
        {action === "rename" ? (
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
        {theirs && (
          <Paper bg="var(--wash)" radius="md" p="sm" role="note" aria-label="As it is now">
            <Note>As it is now, with {count(theirs.rows, "row")}</Note>
            <Text size="sm" fw={560}>
              {theirs.name}
            </Text>
            <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
              {theirs.note}
            </Text>
          </Paper>
        )}
      </Form>
    </Modal>
  );
}
