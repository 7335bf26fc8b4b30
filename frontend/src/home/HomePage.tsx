import { Title } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { IconTable } from "@tabler/icons-react";
import { useState } from "react";

import { api } from "../api/client";
import { pollWhile } from "../api/jobs";
import { Attention } from "../schedules/Attention";
import { useCanEdit, useProject } from "../shell/session";
import { Page } from "../ui/Page";
import { Pager } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { DatasetList } from "./DatasetList";
import { Examples } from "./Examples";
import { UploadZone } from "./UploadZone";

export function HomePage() {
  const { project } = useProject();
  return <ProjectHome key={project.id} projectId={project.id} />;
}

function ProjectHome({ projectId }: { projectId: string }) {
  const canEdit = useCanEdit(projectId);
  const [offset, setOffset] = useState(0);
  const datasets = api.useQuery(
    "get",
    "/datasets",
    { params: { query: { project_id: projectId, limit: 12, offset } } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollWhile(state.data?.items.map(({ latest }) => latest.job)),
    },
  );
  const empty = datasets.data?.total === 0;

  return (
    <Page
      title={empty && canEdit ? "Turn a table into a map" : "Datasets"}
      subtitle={
        empty &&
        canEdit &&
        "Mixatlas picks the columns that matter, learns which values are alike, and lays your rows out so that you can see their groups."
      }
    >
      <Attention projectId={projectId} />
      {canEdit && <UploadZone projectId={projectId} large={empty} />}
      <Loaded query={datasets}>
        {(page) =>
          page.total > 0 && (
            <Panel py="sm">
              <DatasetList datasets={page.items} />
              <Pager page={page} onChange={setOffset} />
            </Panel>
          )
        }
      </Loaded>
      {empty && !canEdit && (
        <Empty icon={IconTable} title="No datasets yet">
          An editor of this project can add one.
        </Empty>
      )}
      {canEdit && datasets.data && (
        <>
          <Title order={2} mt="sm">
            {empty ? "Or start with an example" : "Examples"}
          </Title>
          <Examples projectId={projectId} />
        </>
      )}
    </Page>
  );
}
