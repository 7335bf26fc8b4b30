import { Button, Progress, SegmentedControl, Text } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { useState } from "react";

import { api, KEEP_LAST } from "../api/client";
import { isActive, pollWhile } from "../api/jobs";
import type { JobRead } from "../api/schema";
import { useCanEdit, useProject } from "../shell/session";
import { percent, when } from "../ui/format";
import { JobBadge } from "../ui/JobBadge";
import { Page } from "../ui/Page";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty } from "../ui/states";
import { NameLink, Note } from "../ui/text";
import { Readiness } from "./Readiness";

const FILTERS: Record<string, JobRead["state"][]> = {
  All: [],
  "Under way": ["queued", "running"],
  Failed: ["failed"],
};

export function JobsPage() {
  const { projects } = useProject();
  const [filter, setFilter] = useState("All");
  const [paging, setOffset] = usePaging(25, filter);
  const jobs = api.useQuery(
    "get",
    "/jobs",
    { params: { query: { state: FILTERS[filter], ...paging } } },
    {
      ...KEEP_LAST,
      refetchInterval: ({ state }) => pollWhile(state.data?.items) || 5000,
    },
  );
  const origin = ({ user, project_id }: JobRead) =>
    `${user?.name ?? "Mixatlas"} · ${projects.find(({ id }) => id === project_id)?.name ?? ""}`;

  return (
    <Page
      title="Jobs"
      subtitle="The work of all of your projects."
      actions={
        <SegmentedControl
          aria-label="Which jobs"
          data={Object.keys(FILTERS)}
          value={filter}
          onChange={setFilter}
        />
      }
    >
      <Readiness />
      <Panel py="sm">
        <PagedTable
          query={jobs}
          onPage={setOffset}
          layout="fixed"
          keyOf={({ id }) => id}
          empty={
            <Empty icon={IconListCheck} title={filter === "All" ? "No jobs yet" : "No such jobs"}>
              Reading a file and making a map each run as a job.
            </Empty>
          }
          columns={[
            {
              title: "Job",
              wraps: true,
              cell: (job) => (
                <>
                  <NameLink to={job.page ?? "/"} maw="100%">
                    {job.title}
                  </NameLink>
                  <Note>{origin(job)}</Note>
                </>
              ),
            },
            { title: "State", width: 110, cell: (job) => <JobBadge job={job} /> },
            { title: "Progress", wraps: true, cell: (job) => <Outcome job={job} /> },
            { title: "Added", width: 190, dimmed: true, cell: (job) => when(job.created_at) },
            { width: 100, cell: (job) => <Action job={job} /> },
          ]}
        />
      </Panel>
    </Page>
  );
}

function Outcome({ job }: { job: JobRead }) {
  if (job.state === "failed") return <Text size="sm">{job.error}</Text>;
  if (job.state === "queued") return <Note>{job.stage}</Note>;
  if (job.state === "running") {
    return (
      <>
        <Progress value={Math.max(2, 100 * job.progress)} mb={6} aria-label={job.title} />
        <Note>
          {job.stage} · {percent(job.progress)}
        </Note>
      </>
    );
  }
  return job.state === "succeeded" && <Note>Took {duration(job)}</Note>;
}

function duration({ started_at, finished_at }: JobRead) {
  const seconds = (Date.parse(finished_at!) - Date.parse(started_at!)) / 1000;
  return seconds < 100
    ? `${Math.max(seconds, 0.1).toFixed(1)} s`
    : `${Math.round(seconds / 60)} min`;
}

function Action({ job }: { job: JobRead }) {
  const canEdit = useCanEdit(job.project_id);
  const active = isActive(job);
  const act = api.useMutation("post", active ? "/jobs/{job_id}/cancel" : "/jobs/{job_id}/retry");
  if (!canEdit || job.state === "succeeded") return null;
  return (
    <Button
      variant="default"
      size="compact-sm"
      loading={act.isPending}
      onClick={() => act.mutate({ params: { path: { job_id: job.id } } })}
    >
      {active ? "Cancel" : "Retry"}
    </Button>
  );
}
