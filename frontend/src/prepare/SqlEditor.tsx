import { Button, CloseButton, Code, Group, Select, Stack, Text, Textarea } from "@mantine/core";
import { getHotkeyHandler } from "@mantine/hooks";

import type { DatasetRead } from "../api/schema";
import { Panel } from "../ui/Panel";
import { aliasFor, type Draft } from "./draft";

interface Props {
  draft: Draft;
  datasets: DatasetRead[];
  onChange: (draft: Draft) => void;
  onPreview: () => void;
}

export function SqlEditor({ draft, datasets, onChange, onPreview }: Props) {
  const inputs = Object.entries(draft.inputs);
  const setInputs = (to: string[][]) => onChange({ ...draft, inputs: Object.fromEntries(to) });
  const find = (id: string | null) => datasets.find((each) => each.id === id);
  return (
    <Panel
      p="md"
      title="SQL"
      description="One SELECT, in DuckDB’s dialect. Its joins are not checked for multiplied or unmatched rows."
    >
      <Stack gap="sm">
        <Textarea
          aria-label="SQL"
          autosize
          minRows={10}
          maxRows={26}
          spellCheck={false}
          classNames={{ input: "prepare-sql" }}
          value={draft.sql!}
          onChange={(event) => onChange({ ...draft, sql: event.currentTarget.value })}
          onKeyDown={getHotkeyHandler([["mod+Enter", onPreview]])}
        />
        <Stack gap={4}>
          {inputs.map(([alias, id], at) => (
            <Group key={alias} gap="xs" wrap="nowrap">
              <Code>{alias}</Code>
              <Text size="sm" c="dimmed" truncate>
                {find(id)?.name}
              </Text>
              {inputs.length > 1 && (
                <CloseButton
                  size="sm"
                  aria-label={`Remove ${alias}`}
                  onClick={() => setInputs(inputs.toSpliced(at, 1))}
                />
              )}
            </Group>
          ))}
        </Stack>
        <Group gap="xs">
          <Select
            aria-label="Add an input"
            placeholder="Add an input"
            searchable
            flex="1 1 160px"
            data={datasets.map(({ id, name }) => ({ value: id, label: name }))}
            value={null}
            key={inputs.length}
            onChange={(id) => setInputs([...inputs, [aliasFor(find(id)!, draft.inputs), id!]])}
          />
          <Button variant="default" onClick={onPreview}>
            Preview
          </Button>
        </Group>
      </Stack>
    </Panel>
  );
}
