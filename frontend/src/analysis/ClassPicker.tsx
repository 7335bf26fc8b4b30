import { Group, Select, Text } from "@mantine/core";

import { api } from "../api/client";
import type { AnalysisRead } from "../api/schema";
import { useCanEdit } from "../shell/session";

/** The class that every view and file of a map is about. It is saved for the whole team. */
export function ClassPicker({ analysis }: { analysis: AnalysisRead }) {
  const canEdit = useCanEdit(analysis.project_id);
  const { mutate } = api.useMutation("put", "/analyses/{analysis_id}/positive");
  if (analysis.positive === null) return null;
  const params = { path: { analysis_id: analysis.id } };
  return (
    <Group gap={8} wrap="nowrap">
      <Text size="sm" c="dimmed" aria-hidden>
        Class of interest
      </Text>
      <Select
        aria-label="Class of interest"
        w={140}
        searchable={analysis.classes.length > 12}
        allowDeselect={false}
        readOnly={!canEdit}
        data={[...new Set(analysis.classes)]}
        value={analysis.positive}
        onChange={(positive) => mutate({ params, body: { positive: positive! } })}
      />
    </Group>
  );
}
