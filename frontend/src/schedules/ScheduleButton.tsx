import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconCalendarRepeat } from "@tabler/icons-react";
import { useNavigate } from "react-router";

import { api, INLINE_ERROR } from "../api/client";
import type { AnalysisRead } from "../api/schema";
import { useCanEdit } from "../shell/session";
import { PlanDialog } from "./PlanDialog";

const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();

export function ScheduleButton({ analysis }: { analysis: AnalysisRead }) {
  const navigate = useNavigate();
  const [planning, { open, close }] = useDisclosure();
  const create = api.useMutation("post", "/schedules", {
    ...INLINE_ERROR,
    onSuccess: ({ id }) => navigate(`/schedules/${id}`),
  });
  if (!useCanEdit(analysis.project_id)) return null;
  return (
    <>
      <Button variant="default" leftSection={<IconCalendarRepeat size={16} />} onClick={open}>
        Schedule
      </Button>
      {planning && (
        <PlanDialog
          title={`Retrain “${analysis.name}”`}
          action="Create schedule"
          initial={{ cron: null, timezone, reselect: false, tolerance: 0.05, keep_maps: 12 }}
          mutation={create}
          onSubmit={(plan) => create.mutate({ body: { ...plan, analysis_id: analysis.id } })}
          onClose={close}
        />
      )}
    </>
  );
}
