import { Box, ColorSwatch, Divider, Group, Text, Title, UnstyledButton } from "@mantine/core";

import { useAnalysis } from "../analysis/useAnalysis";
import type { SegmentProfile } from "../api/schema";
import { listing, percent, shorten, withClass } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { InlineLink, Note } from "../ui/text";
import { useSegments, useView } from "./useView";
import { Verdict } from "./Verdict";

/** The segments of the map, shown while nothing is selected. */
export function Glance() {
  const { analysis } = useAnalysis();
  return (
    <Panel aria-label="At a glance" mih="100%" py="md">
      <Loaded query={useSegments()} height={260}>
        {({ segments, target, labels, grouping }) => (
          <>
            <Group justify="space-between" mb={4} wrap="nowrap">
              <Title order={2} flex="none">
                Segments
              </Title>
              {analysis.target && (
                <Note truncate>{labels[analysis.target] ?? analysis.target}</Note>
              )}
            </Group>
            {segments.toSorted(byRateThenSize).map((segment) => (
              <SegmentLine key={segment.id} segment={segment} />
            ))}
            <Note mt={4}>
              Click a segment, or draw a lasso on the map, to see what sets it apart.
            </Note>
            <Divider my="xs" color="var(--rule)" />
            <Method />
            {[target?.basis ?? grouping, ...analysis.notes].map((note) => (
              <Note key={note} mt={6}>
                {note}
              </Note>
            ))}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** The highest rate or mean of the target first, and otherwise the largest segment. */
export function byRateThenSize(a: SegmentProfile, b: SegmentProfile) {
  const rate = ({ target }: SegmentProfile) => target?.headline?.value ?? -Infinity;
  return rate(b) - rate(a) || b.share - a.share;
}

function SegmentLine({ segment }: { segment: SegmentProfile }) {
  const view = useView();
  const isWeighted = !!useAnalysis().analysis.options.row_weights;
  const { id, name, colour, share, target } = segment;
  const headline = target?.headline;
  return (
    <UnstyledButton className="line" onClick={() => view.selectSegment(id)}>
      <ColorSwatch component="span" color={colour} size={14} radius="sm" />
      <Box component="span" flex={1} miw={0}>
        <Text span size="sm" fw={560} lh={1.3} lineClamp={2}>
          {id}. {name}
        </Text>
        <Group component="span" justify="space-between" gap="0 8px" mt={2}>
          <Text span size="xs" c="dimmed" mr="auto">
            {percent(share)} {isWeighted ? "by weight" : "of rows"}
            {target?.standout &&
              ` · ${withClass(target.standout.text, shorten(target.standout.label!, 24))}`}
          </Text>
          {headline && headline.verdict !== "unclear" && (
            <Text span size="xs" c="dimmed" title="The plausible range">
              {headline.interval_text}
            </Text>
          )}
          {headline && <Verdict estimate={headline} />}
        </Group>
      </Box>
    </UnstyledButton>
  );
}

/** What the map was made from, and the way to the method's own figures. */
function Method() {
  const { analysis } = useAnalysis();
  const { searchWith } = useView();
  const to = (pathname: string) => ({ pathname, search: searchWith({}) });
  const names = analysis.columns.map((name) => shorten(name, 40));
  return (
    <Note>
      See the <InlineLink to={to("columns")}>{analysis.target ? "votes" : "columns"}</InlineLink>,{" "}
      <InlineLink to={to("hierarchies")}>distance hierarchies</InlineLink> or{" "}
      <InlineLink to={to("metrics")}>{analysis.target ? "MSE and entropy" : "MSE"}</InlineLink>. The
      map is made from {listing(names, 4)}.
    </Note>
  );
}
