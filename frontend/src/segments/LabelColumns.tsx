import { Button, Modal, Select, SimpleGrid, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";

import { mappable } from "../analysis/options/fields";
import { useAnalysis } from "../analysis/useAnalysis";
import { INLINE_ERROR } from "../api/client";
import { useColumns } from "../dataset/useColumns";
import { useSegments } from "../explorer/useView";
import { Form } from "../ui/Form";
import { Note } from "../ui/text";
import { useEditSegments } from "./useEditSegments";

/** Lets an editor give columns the short labels that names, tables and slides then use. */
export function LabelColumns() {
  const [opened, { open, close }] = useDisclosure();
  const saved = useSegments().data?.labels;
  if (!useEditSegments().canEdit || !saved) return null;
  return (
    <>
      <Button size="compact-sm" variant="subtle" onClick={open}>
        Label columns
      </Button>
      {opened && <Dialog saved={saved} onClose={close} />}
    </>
  );
}

function Dialog({ saved, onClose }: { saved: Record<string, string>; onClose: () => void }) {
  const { analysis } = useAnalysis();
  const editing = useEditSegments(INLINE_ERROR);
  const all = mappable(useColumns(analysis.dataset_id, analysis.version));
  const [labels] = useState(() => new Map(Object.entries(saved)));
  const [listed, setListed] = useState([...new Set([...analysis.columns, ...labels.keys()])]);

  /** Only what was changed is sent, so that a colleague's labels stay. */
  function save(fields: Record<string, string>) {
    const typed = listed.map((column, at) => [column, fields[at].trim()]);
    const changed = typed.filter(([column, label]) => label !== (labels.get(column) ?? ""));
    if (!changed.length) onClose();
    else editing.edit({ action: "label", labels: Object.fromEntries(changed) }, onClose);
  }
  return (
    <Modal opened onClose={onClose} title="Label columns" size="lg">
      <Form mutation={editing} submit="Save" onSubmit={save}>
        <Note>
          Suggested names, tables and slides use these. Files of rows keep the real names.
        </Note>
        <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="xs">
          {listed.map((column, at) => (
            <TextInput
              key={column}
              name={String(at)}
              label={column}
              labelProps={{ title: column, className: "one-line" }}
              maxLength={40}
              defaultValue={labels.get(column)}
            />
          ))}
        </SimpleGrid>
        <Select
          aria-label="Another column"
          placeholder="Another column"
          searchable
          limit={100}
          data={all.filter((column) => !listed.includes(column))}
          value={null}
          onChange={(column) => column && setListed([...listed, column])}
        />
      </Form>
    </Modal>
  );
}
