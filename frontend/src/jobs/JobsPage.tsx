import { Anchor, Button, Progress, SegmentedControl, Text } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";

import { api } from "../api/client";
import { isActive, pollWhile } from "../api/jobs";
import type { JobRead } from "../api/schema";
import { useCanEdit, useProject } from "../shell/session";
import { Dimmed, PAGE_SIZE, PagedTable } from "../team/PagedTable";
import { percent, when } from "../ui/format";
import { JobBadge } from "../ui/JobBadge";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Empty } from "../ui/states";
import { Readiness } from "./Readiness";

const FILTERS: Record<string, JobRead["state"][]> = {
  All: [],
  "Under way": ["queued", "running"],
  Failed: ["failed"],
};

export function JobsPage() {
  const { projects } = useProject();
  const [{ filter, offset }, setView] = useState({ filter: "All", offset: 0 });
  const jobs = api.useQuery(
    "get",
    "/jobs",
    { params: { query: { state: FILTERS[filter], limit: PAGE_SIZE, offset } } },
    {
      placeholderData: keepPreviousData,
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
          onChange={(chosen) => setView({ filter: chosen, offset: 0 })}
        />
      }
    >
      <Readiness />
      <Panel py="sm">
        <PagedTable<JobRead>
          query={jobs}
          onPage={(start) => setView({ filter, offset: start })}
          keyOf={({ id }) => id}
          empty={
            <Empty icon={IconListCheck} title={filter === "All" ? "No jobs yet" : "No such jobs"}>
              Reading a file and making a map each run as a job.
            </Empty>
          }
          columns={[
            {
              title: "Job",
              cell: (job) => (
                <>
                  <Anchor component={Link} to={job.page ?? "/"} size="sm" fw={560}>
                    {job.title}
                  </Anchor>
                  <Dimmed>{origin(job)}</Dimmed>
                </>
              ),
            },
            { title: "State", width: 110, cell: (job) => <JobBadge job={job} /> },
            { title: "Progress", cell: (job) => <Outcome job={job} /> },
            { title: "Added", width: 190, cell: (job) => <Dimmed>{when(job.created_at)}</Dimmed> },
            { width: 100, cell: (job) => <Action job={job} /> },
          ]}
        />
      </Panel>
    </Page>
  );
}

function Outcome({ job }: { job: JobRead }) {
  if (job.state === "failed") return <Text size="sm">{job.error}</Text>;
  if (job.state === "queued") return <Dimmed>{job.stage}</Dimmed>;
  if (job.state === "running") {
    return (
      <>
        <Progress value={Math.max(2, 100 * job.progress)} mb={6} aria-label={job.title} />
        <Dimmed>
          {job.stage} · {percent(job.progress)}
        </Dimmed>
      </>
    );
  }
  return job.state === "succeeded" && <Dimmed>Took {duration(job)}</Dimmed>;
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
