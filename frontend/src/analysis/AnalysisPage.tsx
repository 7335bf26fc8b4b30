import { Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconAdjustmentsHorizontal } from "@tabler/icons-react";
import { Outlet, useParams } from "react-router";

import { api } from "../api/client";
import { isActive, pollWhile } from "../api/jobs";
import type { AnalysisRead } from "../api/schema";
import { ScheduleButton } from "../schedules/ScheduleButton";
import { CutNotice } from "../segments/CutNotice";
import { useCanEdit } from "../shell/session";
import { count, shorten } from "../ui/format";
import { LoadedPage } from "../ui/LoadedPage";
import { ManageMenu } from "../ui/ManageMenu";
import { Page } from "../ui/Page";
import { ClassPicker } from "./ClassPicker";
import { MapProgress } from "./MapProgress";
import { OptionsDrawer } from "./options/OptionsDrawer";
import { ShareMenu } from "./ShareMenu";
import { requestOf } from "./useAnalysis";
import { ViewTabs } from "./ViewTabs";

/** How often to look for colleagues' edits of the segments. */
const COLLEAGUES_MS = 15_000;

export function AnalysisPage() {
  const query = api.useQuery(
    "get",
    "/analyses/{analysis_id}",
    { params: { path: { analysis_id: useParams().analysisId! } } },
    {
      // The evaluation is polled at leisure, so as not to hold up the map's first drawing.
      refetchInterval: ({ state: { data } }) =>
        pollWhile([data?.job]) || (isActive(data?.evaluation_job) ? 400 : COLLEAGUES_MS),
    },
  );

  return (
    <LoadedPage query={query}>
      {(analysis) => <Analysis key={analysis.id} analysis={analysis as AnalysisRead} />}
    </LoadedPage>
  );
}

function Analysis({ analysis }: { analysis: AnalysisRead }) {
  const canEdit = useCanEdit(analysis.project_id);
  const [tuning, { open, close }] = useDisclosure();
  const dataset = `/datasets/${analysis.dataset_id}`;
  const done = analysis.job.state === "succeeded";
  const facts = [
    count(analysis.n_rows, "row"),
    done && count(analysis.columns.length, "column"),
    done && count(analysis.n_units!, "unit"),
    analysis.options.row_weights && `weighted by ${shorten(analysis.options.row_weights, 24)}`,
    analysis.version > 1 && `version ${analysis.version}`,
  ];
  return (
    <Page
      wide
      title={analysis.name}
      subtitle={facts.filter(Boolean).join(" · ")}
      trail={[
        { label: "Datasets", to: "/" },
        { label: analysis.dataset_name, to: dataset },
      ]}
      actions={
        <>
          <ClassPicker analysis={analysis} />
          {canEdit && (
            <Button
              variant="default"
              leftSection={<IconAdjustmentsHorizontal size={16} />}
              onClick={open}
            >
              Change options
            </Button>
          )}
          {done && <ScheduleButton analysis={analysis} />}
          {done && <ShareMenu analysis={analysis} />}
          {canEdit && <ManageMenu collection="/analyses" thing={analysis} after={dataset} />}
        </>
      }
    >
      {done ? (
        <>
          <ViewTabs analysis={analysis} />
          <CutNotice analysis={analysis} />
          <Outlet context={analysis} />
        </>
      ) : (
        <MapProgress analysis={analysis} />
      )}
      {tuning && <OptionsDrawer request={requestOf(analysis)} onClose={close} />}
    </Page>
  );
}
