import { Anchor, Button, Checkbox, Group, Table } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link, useNavigate } from "react-router";

import { api } from "../api/client";
import { pollWhile } from "../api/jobs";
import { comparisonPath, MAX_COMPARED } from "../metrics/ComparisonPage";
import { number, percent, when } from "../ui/format";
import { JobBadge } from "../ui/JobBadge";
import { Pager } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";

/** A dataset's maps, if it has any. Ticked ones can be compared. */
export function AnalysisList({ datasetId }: { datasetId: string }) {
  const navigate = useNavigate();
  const [offset, setOffset] = useState(0);
  const [ticked, setTicked] = useState<string[]>([]);
  const query = api.useQuery(
    "get",
    "/analyses",
    { params: { query: { dataset_id: datasetId, limit: 6, offset } } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) =>
        pollWhile(state.data?.items.flatMap((map) => [map.job, map.evaluation_job])),
    },
  );
  if (query.isPending || query.data?.total === 0) return null;
  const compare = (query.data?.total ?? 0) > 1 && (
    <Button
      size="xs"
      variant="default"
      disabled={ticked.length < 2}
      onClick={() => navigate(comparisonPath(ticked))}
    >
      Compare ticked maps
    </Button>
  );
  return (
    <Panel title="Maps" actions={compare} pb="sm">
      <Loaded query={query}>
        {(page) => (
          <Checkbox.Group
            value={ticked}
            onChange={setTicked}
            maxSelectedValues={MAX_COMPARED}
            aria-label="Maps"
          >
            <Table.ScrollContainer minWidth={640} type="native">
              <Table>
                <Table.Thead>
                  <Table.Tr>
                    <Table.Th>Name</Table.Th>
                    {["Version", "Columns", "Units", "Held-out information", "Made"].map((name) => (
                      <Table.Th key={name} ta="right">
                        {name}
                      </Table.Th>
                    ))}
                  </Table.Tr>
                </Table.Thead>
                <Table.Tbody>
                  {page.items.map(({ id, name, job, evaluation, ...map }) => (
                    <Table.Tr key={id} ta="right">
                      <Table.Td>
                        <Group gap="sm" wrap="nowrap">
                          {compare && (
                            <Checkbox
                              size="xs"
                              value={id}
                              aria-label={`Tick ${name}`}
                              disabled={!map.n_units || undefined}
                            />
                          )}
                          <Anchor
                            component={Link}
                            to={`/analyses/${id}`}
                            size="sm"
                            fw={560}
                            maw={400}
                            truncate
                          >
                            {name}
                          </Anchor>
                          {job.state !== "succeeded" && <JobBadge job={job} />}
                        </Group>
                      </Table.Td>
                      <Table.Td>{map.version}</Table.Td>
                      <Table.Td>{map.columns.length || ""}</Table.Td>
                      <Table.Td>{map.n_units && number(map.n_units)}</Table.Td>
                      <Table.Td>
                        {evaluation?.held_out_information != null &&
                          percent(evaluation.held_out_information, 1)}
                      </Table.Td>
                      <Table.Td c="dimmed">{when(map.created_at)}</Table.Td>
                    </Table.Tr>
                  ))}
                </Table.Tbody>
              </Table>
            </Table.ScrollContainer>
            <Pager page={page} onChange={setOffset} />
          </Checkbox.Group>
        )}
      </Loaded>
    </Panel>
  );
}
