import { Button, Group, Title } from "@mantine/core";
import { IconDatabase, IconTable } from "@tabler/icons-react";
import { Link } from "react-router";

import { api, KEEP_LAST } from "../api/client";
import { pollWhile } from "../api/jobs";
import type { DatasetRead } from "../api/schema";
import { Attention } from "../schedules/Attention";
import { useCanEdit, useProject } from "../shell/session";
import { type Column, DataTable } from "../ui/DataTable";
import { number, when } from "../ui/format";
import { JobBadge } from "../ui/JobBadge";
import { Page } from "../ui/Page";
import { Pager, usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { NameLink } from "../ui/text";
import { Examples } from "./Examples";
import { UploadZone } from "./UploadZone";

const COLUMNS: Column<DatasetRead>[] = [
  {
    title: "Name",
    cell: ({ id, name, latest: { job } }) => (
      <Group gap="xs" wrap="nowrap">
        <NameLink to={`/datasets/${id}`}>{name}</NameLink>
        {job.state !== "succeeded" && <JobBadge job={job} />}
      </Group>
    ),
  },
  { title: "Rows", right: true, cell: ({ current }) => current && number(current.n_rows!) },
  { title: "Columns", right: true, cell: ({ current }) => current && number(current.n_columns!) },
  {
    title: "Updated",
    width: 220,
    right: true,
    dimmed: true,
    cell: ({ latest }) => when(latest.created_at),
  },
];

export function HomePage() {
  const projectId = useProject().project.id;
  const canEdit = useCanEdit(projectId);
  const [paging, setOffset] = usePaging(12, projectId);
  const datasets = api.useQuery(
    "get",
    "/datasets",
    { params: { query: { project_id: projectId, ...paging } } },
    {
      ...KEEP_LAST,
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
      actions={
        canEdit && (
          <Button
            component={Link}
            to="/fetch"
            variant="default"
            leftSection={<IconDatabase size={16} />}
          >
            From a database
          </Button>
        )
      }
    >
      <Attention />
      {canEdit && <UploadZone projectId={projectId} large={empty} />}
      <Loaded query={datasets}>
        {(page) =>
          page.total > 0 && (
            <Panel py="sm">
              <DataTable items={page.items} columns={COLUMNS} verticalSpacing="sm" />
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
