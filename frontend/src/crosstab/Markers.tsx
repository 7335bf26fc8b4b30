import { Box, ColorSwatch, Group, Select, Text } from "@mantine/core";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import type { Heading, Marker } from "../api/schema";
import { FOLLOWING, useView } from "../explorer/useView";
import { DataTable } from "../ui/DataTable";
import { Figure } from "../ui/Figure";
import { Pager, usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { NameLink, Note } from "../ui/text";
import { chance, SIGNS } from "./cells";

/** The columns of a wide table, ranked by how clearly they mark a segment, beside a heatmap. */
export function Markers({ search, segments }: { search: string; segments: Heading[] }) {
  const { analysis, path } = useAnalysis();
  const view = useView();
  const segment = segments.find(({ id }) => id === view.chosen.segment)?.id;
  const chosen = { search, segment, ...view.cut };
  const [paging, setOffset] = usePaging(20, chosen);
  const list = api.useQuery(
    "get",
    "/analyses/{analysis_id}/markers",
    { params: { path, query: { ...chosen, ...paging } } },
    FOLLOWING,
  );
  const heatmap = api.useQuery(
    "get",
    "/analyses/{analysis_id}/markers/figure",
    { params: { path, query: chosen } },
    FOLLOWING,
  );
  const plane = ({ column, label, value }: Marker) => (
    <NameLink
      maw={220}
      to={`/analyses/${analysis.id}?${view.searchWith({ layer: "plane", column, value })}`}
    >
      {label}
      {value !== null && `: ${value}`}
    </NameLink>
  );
  const badge = (marker: Marker) => (
    <Group gap={6} wrap="nowrap">
      <ColorSwatch color={segments.find(({ id }) => id === marker.segment)?.colour ?? "none"} />
      {marker.segment}
    </Group>
  );

  return (
    <Box className="beside-map even">
      <Panel
        title="Markers"
        description="Each column in the segment where it stands out, against all the other rows."
        actions={
          <Select
            size="xs"
            aria-label="Markers of"
            data={[
              { value: "", label: "All segments" },
              ...segments.map(({ id, name }) => ({ value: String(id), label: `${id}. ${name}` })),
            ]}
            value={String(segment ?? "")}
            onChange={(id) => view.selectSegment(Number(id) || null)}
          />
        }
      >
        <Loaded query={list} height={480}>
          {({ items, total }) => (
            <>
              <DataTable
                verticalSpacing={5}
                minWidth={420}
                items={items}
                columns={[
                  { title: "Column", cell: plane },
                  { title: "Segment", cell: badge },
                  { title: "Here", right: true, cell: ({ inside }) => inside },
                  { title: "Elsewhere", right: true, cell: ({ rest }) => rest },
                  { title: "Adjusted p", right: true, cell: (marker) => <Chance {...marker} /> },
                ]}
              />
              <Pager page={{ ...paging, total }} onChange={setOffset} />
              <Note mt="sm">
                {!total && "With one segment, or no values, there is nothing to compare. "}
                P-values are multiplied by the number of tests. ▲ and ▼ mark those that all but rule
                out chance.
                {items.some(({ mapped }) => mapped) &&
                  " † This column shaped the segments, so its p-value ranks it and proves nothing."}
              </Note>
            </>
          )}
        </Loaded>
      </Panel>
      <Panel
        title="Heatmap"
        description="The best markers, in standard deviations from the mean of all rows."
      >
        <Loaded query={heatmap} height={480}>
          {(figure) => <Figure figure={figure} name="Markers by segment" />}
        </Loaded>
      </Panel>
    </Box>
  );
}

function Chance({ p_value, mapped, mark }: Marker) {
  return (
    <Text span inherit c={mark ? undefined : "dimmed"} fw={mark ? 620 : undefined}>
      {chance(p_value)}
      {mapped ? " †" : mark && ` ${SIGNS[mark]}`}
    </Text>
  );
}
