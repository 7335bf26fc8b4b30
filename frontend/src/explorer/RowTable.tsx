import { Anchor, ColorSwatch, Group, Text } from "@mantine/core";
import { Link } from "react-router";

import { useAnalysis } from "../analysis/useAnalysis";
import type { Row, RowPage } from "../api/schema";
import { valueColumn } from "../dataset/valueColumn";
import type { Kind } from "../dataset/words";
import { DataTable } from "../ui/DataTable";
import { number, percent, shorten } from "../ui/format";
import { useSegments, useView } from "./useView";

/** Rows with their place on the map. `explained` adds why each is unusual. */
export function RowTable({ page, explained }: { page: RowPage; explained?: boolean }) {
  const { analysis } = useAnalysis();
  const view = useView();
  const segments = useSegments().data?.segments;

  function segment(row: Row) {
    const { name, colour = "transparent" } = segments?.find(({ id }) => id === row.segment) ?? {};
    return (
      <Group gap={6} wrap="nowrap" title={name}>
        <ColorSwatch color={colour} />
        {row.segment}
      </Group>
    );
  }
  const unit = ({ unit: units }: Row) => (
    <Anchor
      component={Link}
      to={{
        pathname: `/analyses/${analysis.id}`,
        search: view.searchWith({ units, segment: null }),
      }}
      inherit
      aria-label={`Show unit ${units} on the map`}
    >
      {units}
    </Anchor>
  );
  // Three decimals would show the whole top of a long table as 1.000.
  const decimals = Math.min(6, Math.max(3, String(page.total).length));
  return (
    <DataTable
      className="values"
      scrollLabel="Rows"
      highlightOnHover
      verticalSpacing={6}
      items={page.items}
      columns={[
        { title: "Row", right: true, dimmed: true, cell: (row) => number(row.number) },
        { title: "Segment", cell: segment },
        page.items.some(({ confidence }) => confidence !== null) && {
          title: "Confidence",
          right: true,
          cell: (row: Row) => percent(row.confidence!),
        },
        { title: "Unit", right: true, cell: unit },
        { title: "Anomaly", right: true, cell: (row) => row.anomaly.toFixed(decimals) },
        explained && { title: "What is unusual", cell: reasonsOf },
        ...page.columns.map((name, position) =>
          valueColumn(name, page.kinds[position] as Kind, (row: Row) => row.values[position]),
        ),
      ]}
    />
  );
}

const reasonsOf = ({ reasons }: Row) =>
  reasons.map(({ column, value, usual, share }) => (
    <Text key={column} inherit className="reason" title={`${column} is ${value}`}>
      <Text component="bdi" inherit fw={580}>
        {shorten(column, 32)}
      </Text>{" "}
      is <bdi>{shorten(value, 28)}</bdi>
      <Text span inherit c="dimmed">
        {usual !== null && (
          <>
            , usually <bdi>{shorten(usual, 28)}</bdi>
          </>
        )}{" "}
        ({percent(share)})
      </Text>
    </Text>
  ));
