import { Text } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";

import { api, KEEP_LAST } from "../api/client";
import { when } from "../ui/format";
import { Page } from "../ui/Page";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty } from "../ui/states";

export function ActivityPage() {
  const [paging, setOffset] = usePaging(25);
  const activity = api.useQuery("get", "/activity", { params: { query: paging } }, KEEP_LAST);
  return (
    <Page title="Activity" subtitle="Who did what, in all of your projects and to your account.">
      <Panel py="sm">
        <PagedTable
          query={activity}
          onPage={setOffset}

          empty={<Empty icon={IconHistory} title="Nothing has happened yet" />}
          columns={[
            {
              title: "What",
              wraps: true,
              cell: ({ user, action }) => (
                <>
                  <Text span inherit fw={560} title={user?.email}>
                    {user?.name ?? "Mixatlas"}
                  </Text>{" "}
                  {action}
                </>
              ),
            },
            {
              title: "Project",
              wraps: true,
              width: 220,
              dimmed: true,
              cell: (each) => each.project?.name,
            },
            { title: "When", width: 190, dimmed: true, cell: (each) => when(each.created_at) },
          ]}
        />
      </Panel>
    </Page>
  );
}
