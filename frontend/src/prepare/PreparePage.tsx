import { useLocation, useParams } from "react-router";

import { api } from "../api/client";
import type { DatasetRead } from "../api/schema";
import { LoadedPage } from "../ui/LoadedPage";
import { aliasFor, type Draft, type Step } from "./draft";
import { Editor } from "./Editor";

export const PreparePage = () => <WithDataset isEdit={false} />;
export const EditPreparationPage = () => <WithDataset isEdit />;

function WithDataset({ isEdit }: { isEdit: boolean }) {
  const params = { path: { dataset_id: useParams().datasetId! } };
  const query = api.useQuery("get", "/datasets/{dataset_id}", { params });
  return (
    <LoadedPage query={query}>
      {(dataset) => <WithOthers key={dataset.id} {...{ dataset, isEdit }} />}
    </LoadedPage>
  );
}

function WithOthers({ dataset, isEdit }: { dataset: DatasetRead; isEdit: boolean }) {
  const params = { query: { project_id: dataset.project_id, limit: 1000 } };
  const query = api.useQuery("get", "/datasets", { params });
  const offered = useLocation().state as Step[] | null;
  // An edit that failed is taken up where it was left.
  const { latest } = dataset;
  const origin = (latest.job.state === "failed" && latest.origin) || dataset.origin;
  const saved = isEdit && origin?.kind === "prepared" ? origin : undefined;
  const initial: Draft = saved
    ? { inputs: saved.inputs, steps: saved.steps ?? [], sql: saved.sql }
    : { inputs: { [aliasFor(dataset, {})]: dataset.id }, steps: offered ?? [], sql: null };
  return (
    <LoadedPage query={query}>
      {({ items }) => (
        <Editor
          {...{ dataset, initial }}
          isEdit={!!saved}
          datasets={items.filter(({ id, current }) => current && !(saved && id === dataset.id))}
        />
      )}
    </LoadedPage>
  );
}
