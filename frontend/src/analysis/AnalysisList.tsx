import { Button, Checkbox, Group } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { api, KEEP_LAST } from "../api/client";
import { pollWhile } from "../api/jobs";
import type { Evaluation } from "../api/schema";
import { comparisonPath, MAX_COMPARED } from "../metrics/ComparisonPage";
import { UsedBy } from "../schedules/UsedBy";
import { count, number, percent, when } from "../ui/format";
import { JobBadge } from "../ui/JobBadge";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { NameLink, Note } from "../ui/text";

/** A dataset's maps, if it has any. Ticked ones can be compared. */
export function AnalysisList({ datasetId }: { datasetId: string }) {
  const navigate = useNavigate();
  const [paging, setOffset] = usePaging(6);
  const [ticked, setTicked] = useState<string[]>([]);
  const query = api.useQuery(
    "get",
    "/analyses",
    { params: { query: { dataset_id: datasetId, ...paging } } },
    {
      ...KEEP_LAST,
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
      <Checkbox.Group
        value={ticked}
        onChange={setTicked}
        maxSelectedValues={MAX_COMPARED}
        aria-label="Maps"
      >
        <PagedTable
          query={query}
          onPage={setOffset}
          columns={[
            {
              title: "Name",
              cell: ({ id, name, job, n_units }) => (
                <Group gap="sm" wrap="nowrap">
                  {compare && (
                    <Checkbox
                      size="xs"
                      value={id}
                      aria-label={`Tick ${name}`}
                      disabled={!n_units || undefined}
                    />
                  )}
                  <NameLink to={`/analyses/${id}`}>{name}</NameLink>
                  {job.state !== "succeeded" && <JobBadge job={job} />}
                  <UsedBy datasetId={datasetId} analysisId={id} />
                </Group>
              ),
            },
            { title: "Version", right: true, cell: (map) => map.version },
            { title: "Columns", right: true, cell: (map) => map.columns.length || "" },
            { title: "Units", right: true, cell: (map) => map.n_units && number(map.n_units) },
            {
              title: "Held-out information",
              right: true,
              cell: ({ evaluation }) => <Information evaluation={evaluation} />,
            },
            { title: "Made", right: true, dimmed: true, cell: (map) => when(map.created_at) },
          ]}
        />
      </Checkbox.Group>
    </Panel>
  );
}

function Information({ evaluation }: { evaluation: Evaluation | null }) {
  if (evaluation?.held_out_information == null) return "–";
  const { information: found } = evaluation;
  const facts = [
    found && `${percent(found.low, 1)} to ${percent(found.high, 1)}`,
    found && count(found.rows, "row"),
    !found?.beats_chance && "may be chance",
  ];
  return (
    <>
      {percent(evaluation.held_out_information, 1)}
      <Note>{facts.filter(Boolean).join(" · ")}</Note>
    </>
  );
}
