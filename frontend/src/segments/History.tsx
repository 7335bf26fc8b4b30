import { Button, Menu, Text } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import { when } from "../ui/format";
import { useEditSegments } from "./useEditSegments";

/** Who changed the segments. Choosing an entry goes back to it. */
export function History() {
  const params = { path: useAnalysis().path };
  const { data } = api.useQuery("get", "/analyses/{analysis_id}/segments/revisions", { params });
  const { edit, canEdit, revision: current } = useEditSegments();
  if (!data?.total) return null;
  const restore = (to: number) => ({
    disabled: !canEdit || to === current,
    onClick: () => edit({ action: "restore", to }),
  });
  return (
    <Menu position="bottom-end" width={340}>
      <Menu.Target>
        <Button size="xs" variant="default" leftSection={<IconHistory size={15} />}>
          History
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah={420} style={{ overflowY: "auto" }}>
        <Menu.Label>Go back to how it was after</Menu.Label>
        {data.items.map(({ revision, change, author, created_at }) => (
          <Menu.Item key={revision} {...restore(revision)}>
            {author ?? "Mixatlas"} {change}
            <Text size="xs" c="dimmed">
              {when(created_at)}
            </Text>
          </Menu.Item>
        ))}
        <Menu.Item {...restore(0)}>Mixatlas suggested the first segments</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
