import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconCalendarRepeat } from "@tabler/icons-react";
import { useNavigate } from "react-router";

import { api, INLINE_ERROR } from "../api/client";
import type { AnalysisRead } from "../api/schema";
import { useColumns } from "../dataset/useColumns";
import { useCanEdit } from "../shell/session";
import { MONTHLY } from "./plan";
import { PlanDialog } from "./PlanDialog";

const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();

export function ScheduleButton({ analysis }: { analysis: AnalysisRead }) {
  const [planning, { open, close }] = useDisclosure();
  if (!useCanEdit(analysis.project_id)) return null;
  return (
    <>
      <Button variant="default" leftSection={<IconCalendarRepeat size={16} />} onClick={open}>
        Schedule
      </Button>
      {planning && <NewSchedule analysis={analysis} close={close} />}
    </>
  );
}

function NewSchedule({ analysis, close }: { analysis: AnalysisRead; close: () => void }) {
  const { id, project_id: projectId, dataset_id: datasetId, version, options } = analysis;
  const navigate = useNavigate();
  const create = api.useMutation("post", "/schedules", {
    ...INLINE_ERROR,
    onSuccess: ({ id }) => navigate(`/schedules/${id}`),
  });
  const columns = useColumns(datasetId, version);
  const dataset = api.useQuery("get", "/datasets/{dataset_id}", {
    params: { path: { dataset_id: datasetId } },
  }).data;
  if (!columns || !dataset) return null;
  const refreshes = dataset.origin !== null;
  const identifier = columns.find(({ kind }) => kind === "identifier")?.name;
  return (
    <PlanDialog
      title={`Schedule “${analysis.name}”`}
      action="Create schedule"
      subject={{ projectId, datasetId, version, refreshes }}
      initial={{
        cron: refreshes ? MONTHLY : null,
        timezone,
        retrain: true,
        reselect: false,
        tolerance: 0.05,
        keep_maps: 12,
        key: options.key ?? options.groups ?? identifier ?? null,
        destination: null,
        notify: [],
      }}
      mutation={create}
      onSubmit={(plan) => create.mutate({ body: { ...plan, analysis_id: id } })}
      onClose={close}
    />
  );
}
