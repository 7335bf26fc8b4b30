import { Anchor, Box, ColorSwatch, Group, Text } from "@mantine/core";

import { apiUrl } from "../api/client";
import { useDownload } from "../api/download";
import type { Movement, SegmentSize } from "../api/schema";
import { SegmentName } from "../segments/SegmentName";
import { Download } from "../ui/buttons";
import { type Column, DataTable } from "../ui/DataTable";
import { count, number } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Note } from "../ui/text";

/** A row or column of the table: a segment, or null for those who came or left. */
type Side = SegmentSize | null;

/** The from-to table of a run. Each count of people who did not stay downloads their keys. */
export function WhoMoved({ runId, movement }: { runId: string; movement: Movement }) {
  const { key, stayed, moved, came, left, without_key, before, after, flows } = movement;
  const { linkTo } = useDownload();
  const keysAt = (query = {}) => apiUrl(`/runs/${runId}/moves.csv`, query);
  const sizes = new Map(flows.map((flow) => [`${flow.before} ${flow.after}`, flow.size]));

  function cell(from: Side, to: Side) {
    const size = sizes.get(`${from?.id ?? null} ${to?.id ?? null}`);
    if (!size) return null;
    if (from?.id === to?.id)
      return (
        <Text inherit c="dimmed">
          {number(size)}
        </Text>
      );
    const change = from && to ? "moved" : from ? "left" : "came";
    const route = `${from ? ` from ${from.id}` : ""}${to ? ` to ${to.id}` : ""}`;
    return (
      <Anchor
        inherit
        fw={620}
        underline="always"
        title={`Download the ${number(size)} that ${change}${route}`}
        {...linkTo(keysAt({ change, from_segment: from?.id, to_segment: to?.id }))}
      >
        {number(size)}
      </Anchor>
    );
  }

  const columns: Column<Side>[] = [
    {
      title: "From",
      wraps: true,
      width: "36%",
      cell: (from) => <Box miw={150}>{from ? <SegmentName segment={from} /> : "Came"}</Box>,
    },
    ...after.map((to) => ({
      title: (
        <Group gap={6} justify="end" wrap="nowrap" title={to.name}>
          <ColorSwatch color={to.colour} />
          To&nbsp;{to.id}
        </Group>
      ),
      right: true,
      cell: (from: Side) => cell(from, to),
    })),
    { title: "Left", right: true, cell: (from) => cell(from, null) },
  ];
  const counts = `${number(moved)} moved, ${number(came)} came, ${number(left)} left and ${number(stayed)} stayed`;
  return (
    <Panel
      title="Who moved"
      description={`${counts} since the rows were last scored, by “${key}”.`}
      actions={moved + came + left > 0 && <Download href={keysAt()}>List of keys</Download>}
    >
      <DataTable scrollLabel="Who moved" items={[...before, null]} columns={columns} />
      <Note mt="xs">
        Grey counts stayed. Click any other to download its keys.
        {without_key > 0 && ` Left out: ${count(without_key, "row")} without a key.`}
      </Note>
    </Panel>
  );
}
