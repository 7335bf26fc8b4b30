import { Box, Button, CloseButton, Group, Text, ThemeIcon } from "@mantine/core";
import { IconAlertTriangle, IconTrendingUp } from "@tabler/icons-react";
import { Link } from "react-router";

import { api } from "../api/client";
import type { RunSummary } from "../api/schema";
import { useCanEdit, useProject } from "../shell/session";
import { Panel } from "../ui/Panel";
import { pollRuns, runPath } from "./runs";

const TROUBLES: Record<string, [string, string]> = {
  failed: ["A run failed", "red"],
  refused: ["A new map was refused", "red"],
  held: ["A run was held", "orange"],
};

/** The runs that need someone to look at them, in all of the user's projects. */
export function Attention() {
  const { data } = api.useQuery(
    "get",
    "/runs",
    { params: { query: { attention: true } } },
    { refetchInterval: pollRuns() },
  );
  return data?.items.map((run) => <Warning key={run.id} run={run} />);
}

function Warning({ run }: { run: RunSummary }) {
  const canEdit = useCanEdit(run.project_id);
  const { project, projects } = useProject();
  const elsewhere = projects.find(({ id }) => id === run.project_id && id !== project.id);
  const dismiss = api.useMutation("post", "/runs/{run_id}/dismiss");
  const [trouble, color] = TROUBLES[run.state] ?? [undefined, "grape"];
  return (
    <Panel p="md" bd={`1px solid ${color}.6`}>
      <Group role="alert">
        <ThemeIcon variant="light" color={color} size={40} radius="xl">
          {trouble ? <IconAlertTriangle size={20} /> : <IconTrendingUp size={20} />}
        </ThemeIcon>
        <Box flex="1 1 240px">
          <Text size="sm" fw={620}>
            {trouble ?? "The data has drifted"} for “{run.schedule_name}”
            {elsewhere && `, in the project “${elsewhere.name}”`}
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
}
