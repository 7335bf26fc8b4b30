import { Box, Button, CloseButton, Group, Text, ThemeIcon } from "@mantine/core";
import { IconAlertTriangle, IconTrendingUp } from "@tabler/icons-react";
import { Link } from "react-router";

import { api } from "../api/client";
import { useCanEdit } from "../shell/session";
import { Panel } from "../ui/Panel";
import { pollRuns, runPath } from "./runs";

const TROUBLES: Record<string, string> = {
  failed: "Retraining failed",
  refused: "A new map was refused",
};

/** The last runs that failed, were refused or found drift, until someone dismisses them. */
export function Attention({ projectId }: { projectId: string }) {
  const canEdit = useCanEdit(projectId);
  const dismiss = api.useMutation("post", "/runs/{run_id}/dismiss");
  const { data } = api.useQuery(
    "get",
    "/runs",
    { params: { query: { project_id: projectId, attention: true } } },
    { refetchInterval: pollRuns() },
  );
  return data?.items.map((run) => {
    const trouble = TROUBLES[run.state];
    const color = trouble ? "red" : "grape";
    return (
      <Panel key={run.id} p="md" bd={`1px solid ${color}.6`}>
        <Group role="alert">
          <ThemeIcon variant="light" color={color} size={40} radius="xl">
            {trouble ? <IconAlertTriangle size={20} /> : <IconTrendingUp size={20} />}
          </ThemeIcon>
          <Box flex="1 1 240px">
            <Text size="sm" fw={620}>
              {trouble ?? "The data has drifted"} for “{run.schedule_name}”
            </Text>
            <Text size="sm" c="dimmed">
              {trouble && (run.job?.error ?? run.reason)} {run.drift}
            </Text>
          </Box>
          <Button size="xs" variant="default" component={Link} to={runPath(run)}>
            See the run
          </Button>
          {canEdit && (
            <CloseButton
              aria-label="Dismiss"
              onClick={() => dismiss.mutate({ params: { path: { run_id: run.id } } })}
            />
          )}
        </Group>
      </Panel>
    );
  });
}
