import { Button, Checkbox, FileInput, Group, Modal, Progress, Radio, Stack } from "@mantine/core";
import { IconFile } from "@tabler/icons-react";
import { useState } from "react";
import { useSearchParams } from "react-router";

import { messageOf } from "../api/client";
import type { DatasetRead } from "../api/schema";
import { useUpload } from "../api/upload";

export function NewFile({ dataset, onClose }: { dataset: DatasetRead; onClose: () => void }) {
  const [mode, setMode] = useState("replace");
  const [file, setFile] = useState<File | null>(null);
  const [duplicate, setDuplicate] = useState(false);
  const [, setSearch] = useSearchParams();
  const upload = useUpload(`/datasets/${dataset.id}/versions`, { mode, duplicate: `${duplicate}` });
  const hasArrived = upload.isPending && upload.sent === 1;

  function cancel() {
    if (hasArrived) return;
    upload.abort();
    onClose();
  }

  function onSuccess() {
    setSearch({});
    onClose();
  }

  return (
    <Modal opened onClose={cancel} title="Upload a new version">
      <Stack>
        <FileInput
          label="File"
          description="Its columns are read as they were before. Earlier versions stay."
          placeholder="Choose a file"
          leftSection={<IconFile size={16} />}
          value={file}
          onChange={setFile}
          error={upload.isError && messageOf(upload.error)}
        />
        <Radio.Group label="What it holds" value={mode} onChange={setMode}>
          <Stack gap="xs" mt="xs">
            <Radio value="replace" label="The whole table" description="It replaces the rows." />
            <Radio
              value="append"
              label="More rows"
              description="They follow the present ones, and need the same columns."
              disabled={!dataset.current}
            />
          </Stack>
        </Radio.Group>
        {mode === "append" && (
          <Checkbox
            ml={32}
            label="Add them even if this very file is in the table"
            checked={duplicate}
            onChange={(event) => setDuplicate(event.currentTarget.checked)}
          />
        )}
        {upload.isPending && <Progress value={100 * upload.sent} aria-label="Upload" />}
        <Group justify="end">
          <Button variant="default" disabled={hasArrived} onClick={cancel}>
            Cancel
          </Button>
          <Button
            disabled={!file}
            loading={upload.isPending}
            onClick={() => upload.mutate(file!, { onSuccess })}
          >
            Upload
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
