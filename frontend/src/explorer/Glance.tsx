import { ColorSwatch, Divider, Group, Text, Tooltip, UnstyledButton } from "@mantine/core";

import { useAnalysis } from "../analysis/useAnalysis";
import { listing, percent, shorten } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { InlineLink, Note } from "../ui/text";
import { useMap, useSegments, useView } from "./useView";
import { Verdict } from "./Verdict";

const HEADLINE_METRICS = ["mse", "entropy", "held_out_information"];

/** What the map says as a whole, shown while nothing is selected. */
export function Glance() {
  const { analysis } = useAnalysis();
  const view = useView();
  const grouping = useMap().data?.grouping;
  const query = useSegments();
  return (
    <Panel aria-label="At a glance" mih="100%">
      <Group gap="4px 14px">
        {analysis.metrics
          .filter(({ key }) => HEADLINE_METRICS.includes(key))
          .map(({ key, label, text, meaning }) => (
            <Tooltip key={key} label={meaning}>
              <div>
                <Note>{label}</Note>
                <Text fw={620}>{text}</Text>
              </div>
            </Tooltip>
          ))}
      </Group>
      {analysis.metrics
        .filter(({ key, detail }) => detail && HEADLINE_METRICS.includes(key))
        .map(({ key, label, detail }) => (
          <Note key={key} mt={4}>
            {label}: {detail}.
          </Note>
        ))}
      <Divider my="sm" color="var(--rule)" />
      <Loaded query={query} height={260}>
        {({ segments, target }) => (
          <>
            <Text size="sm">{target?.sentence ?? grouping?.sentence}</Text>
            <Group justify="space-between" mt="md" mb={2} fz="xs" c="dimmed" wrap="nowrap">
              <Text inherit flex="none">
                Segments
              </Text>
              <Text inherit truncate maw={150}>
                {analysis.target}
              </Text>
            </Group>
            {segments.map((segment) => (
              <UnstyledButton
                key={segment.id}
                className="line"
                onClick={() => view.selectSegment(segment.id)}
              >
                <ColorSwatch color={segment.colour} size={12} />
                <Text span flex={1} miw={0}>
                  <Text span size="sm" lh={1.3} lineClamp={2}>
                    {segment.name}
                  </Text>
                  <Text span display="block" size="xs" c="dimmed">
                    Segment {segment.id} · {percent(segment.share)} of rows
                    {segment.target?.standout &&
                      ` · ${segment.target.standout.text} ${shorten(segment.target.standout.label!, 24)}`}
                  </Text>
                </Text>
                {segment.target?.headline && <Verdict estimate={segment.target.headline} />}
              </UnstyledButton>
            ))}
            <Note mt="xs">
              {target && grouping && !grouping.clear && `${grouping.sentence} `}
              Click a segment or a unit, or draw a lasso on the map, to see what sets its rows
              apart.
            </Note>
          </>
        )}
      </Loaded>
      <Note mt="md">
        Made from{" "}
        {listing(
          analysis.columns.map((name) => shorten(name, 40)),
          6,
        )}
        . <InlineLink to="columns">Why these?</InlineLink>
      </Note>
      {analysis.notes.map((note) => (
        <Note key={note} mt={6}>
          {note}
        </Note>
      ))}
    </Panel>
  );
}
