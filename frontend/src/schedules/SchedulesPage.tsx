import { Badge, Group } from "@mantine/core";
import { IconCalendarRepeat } from "@tabler/icons-react";

import { api, KEEP_LAST } from "../api/client";
import type { ScheduleRead } from "../api/schema";
import { useProject } from "../shell/session";
import type { Column } from "../ui/DataTable";
import { when } from "../ui/format";
import { Page } from "../ui/Page";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty } from "../ui/states";
import { NameLink, Note } from "../ui/text";
import { Attention } from "./Attention";
import { describePlan } from "./plan";
import { pollRuns, RunBadges } from "./runs";

const COLUMNS: Column<ScheduleRead>[] = [
  {
    title: "Name",
    cell: (schedule) => (
      <>
        <NameLink to={`/schedules/${schedule.id}`}>{schedule.name}</NameLink>
        <Note>{describePlan(schedule)}</Note>
      </>
    ),
  },
  { title: "Current map", cell: ({ analysis }) => `From version ${analysis.version}` },
  {
    title: "Last run",
    dimmed: true,
    cell: ({ last_run: run }) =>
      run ? (
        <Group gap="xs">
          <RunBadges run={run} />
          {when(run.created_at)}
        </Group>
      ) : (
        "None yet"
      ),
  },
  {
    title: "Next run",
    dimmed: true,
    cell: ({ paused, next_runs: [next] }) =>
      paused ? <Badge color="gray">Paused</Badge> : next ? when(next) : "With the next version",
  },
];

export function SchedulesPage() {
  const projectId = useProject().project.id;
  const [paging, setOffset] = usePaging(20, projectId);
  const query = api.useQuery(
    "get",
    "/schedules",
    { params: { query: { project_id: projectId, ...paging } } },
    {
      ...KEEP_LAST,
      refetchInterval: ({ state }) => pollRuns(state.data?.items.map((each) => each.last_run)),
    },
  );
  return (
    <Page title="Schedules" subtitle="Maps that follow their data, and hand on the scored rows.">
      <Attention />
      <Panel py="sm">
        <PagedTable
          query={query}
          onPage={setOffset}
          columns={COLUMNS}
          empty={
            <Empty icon={IconCalendarRepeat} title="No schedules yet">
              Open a map and press Schedule. Each run retrains it on the newest data, reports what
              drifted and who moved, and can write each row’s segment to your database.
            </Empty>
          }
        />
      </Panel>
    </Page>
  );
}
