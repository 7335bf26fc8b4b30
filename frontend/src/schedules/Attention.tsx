import { Alert, Anchor } from "@mantine/core";
import { IconAlertTriangle, IconTrendingUp } from "@tabler/icons-react";
import { Link } from "react-router";

import { api } from "../api/client";
import { useCanEdit } from "../shell/session";
import { pollRuns, runPath } from "./runs";

const TROUBLES: Record<string, string> = {
  failed: "retraining failed",
  refused: "the new map was refused",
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
    return (
      <Alert
        key={run.id}
        radius="lg"
        color={trouble ? "red" : "grape"}
        icon={trouble ? <IconAlertTriangle /> : <IconTrendingUp />}
        title={`${run.schedule_name}: ${trouble ?? "the data has drifted"}`}
        withCloseButton={canEdit}
        closeButtonLabel="Dismiss"
        onClose={() => dismiss.mutate({ params: { path: { run_id: run.id } } })}
        style={{ overflowWrap: "anywhere" }}
      >
        {trouble && (run.job?.error ?? run.reason)} {run.drift}{" "}
        <Anchor component={Link} to={runPath(run)} inherit c="inherit" underline="always">
          See the run
        </Anchor>
      </Alert>
    );
  });
}
