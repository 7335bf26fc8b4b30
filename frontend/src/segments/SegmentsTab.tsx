import { Box, Group, Stack } from "@mantine/core";
import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import type { TargetSummary } from "../api/schema";
import { byRateThenSize } from "../explorer/Glance";
import { MapPlot } from "../explorer/MapPlot";
import { SplitButton } from "../explorer/SelectionProfile";
import { FOLLOWING, useMap, useSegments, useView } from "../explorer/useView";
import { Figure } from "../ui/Figure";
import { shorten } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { CountSlider } from "./CountSlider";
import { type Draft, DraftDialog } from "./DraftDialog";
import { SegmentCard } from "./SegmentCard";
import { CountChart } from "./Stability";

export function SegmentsTab() {
  const query = useSegments();
  const cuts = useMap().data?.grouping.cuts ?? [];
  const { units } = useView().chosen;
  // The draft is kept here, since a colleague's edit may take its segment's card away.
  const [draft, setDraft] = useState<Draft>();
  return (
    <Box className="beside-map even">
      <Panel>
        <CountSlider />
        <MapPlot layer="segments" compact height="max(380px, 100vh - 400px)" />
        {units && (
          <Group justify="center">
            <SplitButton />
          </Group>
        )}
      </Panel>
      <Loaded query={query} height={480}>
        {({ segments, target }) => (
          <Stack opacity={query.isPlaceholderData ? 0.6 : 1}>
            {target && <TargetBySegment summary={target} />}
            {!target && cuts.length > 1 && <CountChart />}
            {segments.toSorted(byRateThenSize).map((segment) => (
              <SegmentCard
                key={segment.id}
                segment={segment}
                all={segments}
                top={segment.id === target?.top_segment}
                onDraft={setDraft}
              />
            ))}
          </Stack>
        )}
      </Loaded>
      {draft && <DraftDialog draft={draft} onClose={() => setDraft(undefined)} />}
    </Box>
  );
}

function TargetBySegment({ summary }: { summary: TargetSummary }) {
  const { analysis, path } = useAnalysis();
  const params = { path, query: useView().cut };
  const query = api.useQuery(
    "get",
    "/analyses/{analysis_id}/segments/figure",
    { params },
    FOLLOWING,
  );
  const name = `${shorten(analysis.target!, 48)} by segment`;
  return (
    <Panel title={name} description={summary.sentence}>
      <Loaded query={query}>{(figure) => <Figure figure={figure} name={name} />}</Loaded>
      <Note mt="xs">{summary.basis}</Note>
    </Panel>
  );
}
