import { Anchor, Badge, SimpleGrid, Table } from "@mantine/core";
import { Link, useSearchParams } from "react-router";

import { api } from "../api/client";
import { isActive, pollWhile } from "../api/jobs";
import type { Comparison } from "../api/schema";
import { Figure } from "../ui/Figure";
import { count } from "../ui/format";
import { JobProgress } from "../ui/JobProgress";
import { LoadedPage } from "../ui/LoadedPage";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";

export const MAX_COMPARED = 6;

export const comparisonPath = (ids: string[]) =>
  `/comparison?${new URLSearchParams(ids.map((id) => ["map", id]))}`;

export function ComparisonPage() {
  const [search] = useSearchParams();
  const query = api.useQuery(
    "get",
    "/comparison",
    { params: { query: { analysis_id: search.getAll("map") } } },
    {
      refetchInterval: ({ state }) =>
        pollWhile(state.data?.analyses.flatMap((map) => [map.job, map.evaluation_job])),
    },
  );
  return (
    <LoadedPage query={query}>
      {({ analyses, metrics, missing }) => (
        <Page
          wide
          title="Maps side by side"
          subtitle={missing.length > 0 && `Without ${count(missing.length, "deleted map")}`}
          trail={[
            { label: "Datasets", to: "/" },
            { label: analyses[0].dataset_name, to: `/datasets/${analyses[0].dataset_id}` },
          ]}
        >
          <SimpleGrid cols={{ base: 1, sm: 2, lg: analyses.length > 4 ? 3 : analyses.length }}>
            {analyses.map(({ id, name, job, columns, n_units }) => (
              <Panel
                key={id}
                title={
                  <Anchor component={Link} to={`/analyses/${id}`} inherit>
                    {name}
                  </Anchor>
                }
                description={
                  n_units && `${count(columns.length, "column")} · ${count(n_units, "unit")}`
                }
              >
                {job.state === "succeeded" ? (
                  <Overview id={id} name={name} />
                ) : (
                  <JobProgress job={job} failure="The map could not be made" />
                )}
              </Panel>
            ))}
          </SimpleGrid>
          {metrics.length > 0 && <FigureTable analyses={analyses} metrics={metrics} />}
        </Page>
      )}
    </LoadedPage>
  );
}

function Overview({ id, name }: { id: string; name: string }) {
  const params = { path: { analysis_id: id }, query: { compact: true } };
  return (
    <Loaded
      query={api.useQuery("get", "/analyses/{analysis_id}/map/figure", { params })}
      height={360}
    >
      {(figure) => <Figure figure={figure} name={name} height="clamp(340px, 25vw, 520px)" />}
    </Loaded>
  );
}

function FigureTable({ analyses, metrics }: Omit<Comparison, "missing">) {
  const testing = analyses.some((map) => isActive(map.evaluation_job));
  return (
    <Panel
      title="Figures"
      description={`A figure is in bold only if it clearly beats the others.${testing ? " Tests on unseen rows are still running." : ""}`}
    >
      <Table.ScrollContainer
        type="native"
        minWidth={760}
        role="group"
        aria-label="Figures"
        tabIndex={0}
      >
        <Table>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>Figure</Table.Th>
              {analyses.map(({ id, name }) => (
                <Table.Th key={id} data-right data-wraps style={{ whiteSpace: "normal" }}>
                  {name}
                </Table.Th>
              ))}
              <Table.Th pl={48} colSpan={2}>
                Can they be compared?
              </Table.Th>
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {metrics.map(({ key, label, values, best, comparable, reason }) => (
              <Table.Tr key={key}>
                <Table.Th scope="row" fw={520}>
                  {label}
                </Table.Th>
                {values.map((metric, index) => (
                  <Table.Td
                    key={index}
                    data-right
                    fw={best.includes(index) ? 720 : undefined}
                    c={comparable ? undefined : "dimmed"}
                  >
                    {metric?.text ?? "–"}
                    {metric?.detail && (
                      <Note fw={400} style={{ whiteSpace: "normal" }}>
                        {metric.detail}
                      </Note>
                    )}
                  </Table.Td>
                ))}
                <Table.Td pl={48} w={100}>
                  <Badge color={comparable ? "atlas" : "gray"} miw={40}>
                    {comparable ? "Yes" : "No"}
                  </Badge>
                </Table.Td>
                <Table.Td w="40%">
                  <Note>{reason}</Note>
                </Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Panel>
  );
}
