import { useParams } from "react-router";

import { AnalysisList } from "../analysis/AnalysisList";
import { StartPanel } from "../analysis/StartPanel";
import { api } from "../api/client";
import { pollWhile } from "../api/jobs";
import { useCanEdit } from "../shell/session";
import { count } from "../ui/format";
import { JobProgress } from "../ui/JobProgress";
import { LoadedPage } from "../ui/LoadedPage";
import { ManageMenu } from "../ui/ManageMenu";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";

export function DatasetPage() {
  const query = api.useQuery(
    "get",
    "/datasets/{dataset_id}",
    { params: { path: { dataset_id: useParams().datasetId! } } },
    { refetchInterval: ({ state }) => pollWhile([state.data?.latest.job]) },
  );
  const canEdit = useCanEdit(query.data?.project_id ?? "");
  return (
    <LoadedPage query={query}>
      {({ latest, ...dataset }) => (
        <Page
          title={dataset.name}
          subtitle={latest.n_rows && count(latest.n_rows, "row")}
          trail={[{ label: "Datasets", to: "/" }]}
          actions={canEdit && <ManageMenu collection="/datasets" thing={dataset} after="/" />}
        >
          {latest.job.state !== "succeeded" ? (
            <Panel>
              <JobProgress job={latest.job} failure="The file could not be read" />
            </Panel>
          ) : (
            canEdit && (
              <StartPanel datasetId={dataset.id} version={latest.number} target={latest.target} />
            )
          )}
          <AnalysisList datasetId={dataset.id} />
        </Page>
      )}
    </LoadedPage>
  );
}
