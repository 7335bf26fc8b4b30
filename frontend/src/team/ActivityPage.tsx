import { Text } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";

import { api } from "../api/client";
import type { ActivityRead } from "../api/schema";
import { when } from "../ui/format";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Empty } from "../ui/states";
import { Dimmed, PAGE_SIZE, PagedTable } from "./PagedTable";

export function ActivityPage() {
  const [offset, setOffset] = useState(0);
  const activity = api.useQuery(
    "get",
    "/activity",
    { params: { query: { limit: PAGE_SIZE, offset } } },
    { placeholderData: keepPreviousData },
  );
  return (
    <Page title="Activity" subtitle="Who did what, in all of your projects and to your account.">
      <Panel py="sm">
        <PagedTable<ActivityRead>
          query={activity}
          onPage={setOffset}
          keyOf={({ id }) => id}
          empty={<Empty icon={IconHistory} title="Nothing has happened yet" />}
          columns={[
            {
              title: "What",
              cell: ({ user, action }) => (
                <>
                  <Text span inherit fw={560} title={user?.email}>
                    {user?.name ?? "Mixatlas"}
                  </Text>{" "}
                  {action}
                </>
              ),
            },
            { title: "Project", width: 220, cell: (each) => <Dimmed>{each.project?.name}</Dimmed> },
            { title: "When", width: 190, cell: (each) => <Dimmed>{when(each.created_at)}</Dimmed> },
          ]}
        />
      </Panel>
    </Page>
  );
}
