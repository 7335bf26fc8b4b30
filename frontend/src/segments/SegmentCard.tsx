import { Badge, Button, ColorSwatch, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Link } from "react-router";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, apiUrl } from "../api/client";
import type { SegmentProfile } from "../api/schema";
import { Differences } from "../explorer/Differences";
import { RowTable } from "../explorer/RowTable";
import { sizeText } from "../explorer/size";
import { TargetClaim } from "../explorer/TargetClaim";
import { useView } from "../explorer/useView";
import { Verdict } from "../explorer/Verdict";
import { Download } from "../ui/buttons";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import type { Draft } from "./DraftDialog";
import { RuleText } from "./RuleText";
import { SegmentMenu } from "./SegmentMenu";
import { StabilityBadge } from "./Stability";

interface Props {
  segment: SegmentProfile;
  all: SegmentProfile[];
  /** Whether the target is most clearly above the rest here. */
  top: boolean;
  onDraft: (draft: Draft) => void;
}

export function SegmentCard({ segment, all, top, onDraft }: Props) {
  const { analysis } = useAnalysis();
  const view = useView();
  const [showingRows, { toggle }] = useDisclosure();
  const page = `/analyses/${analysis.id}`;
  const chosen = { segment: segment.id, ...view.cut };
  const search = view.searchWith({
    segment: segment.id,
    units: null,
    layer: "segments",
    revision: view.cut.segments_revision,
  });
  return (
    <Panel
      title={
        <Group component="span" gap={8} wrap="nowrap">
          <ColorSwatch component="span" color={segment.colour} size={14} />
          {segment.id}. {segment.name}
        </Group>
      }
      description={sizeText(segment, analysis.options)}
      actions={
        <>
          {top && (
            <Badge variant="filled" color="grape.9">
              Highest
            </Badge>
          )}
          {segment.target?.headline && <Verdict estimate={segment.target.headline} />}
          {segment.stability !== null && <StabilityBadge stability={segment.stability} />}
          <SegmentMenu
            segment={segment}
            others={all.filter(({ id }) => id !== segment.id)}
            onDraft={onDraft}
          />
        </>
      }
    >
      <SimpleGrid type="container" cols={{ base: 1, "720px": 2 }} spacing="lg" verticalSpacing="sm">
        <Stack gap="sm">
          {segment.target && <TargetClaim claim={segment.target} />}
          {segment.rule && <RuleText rule={segment.rule} />}
          {segment.note && (
            <Text
              size="sm"
              pl="sm"
              style={{ whiteSpace: "pre-wrap", borderLeft: `3px solid ${segment.colour}` }}
            >
              {segment.note}
            </Text>
          )}
        </Stack>
        <Differences differences={shownDifferences(segment)} most={Infinity} />
      </SimpleGrid>
      <Group gap="xs" mt="md">
        <Button component={Link} to={{ pathname: page, search }} size="xs" variant="default">
          Explore
        </Button>
        <Button size="xs" variant="default" aria-expanded={showingRows} onClick={toggle}>
          Typical rows
        </Button>
        <Download href={apiUrl(`${page}/rows.csv`, chosen)}>Its rows</Download>
      </Group>
      {showingRows && <TypicalRows chosen={chosen} />}
    </Panel>
  );
}

/** The four largest, and every further one in a column that is off the map. */
const shownDifferences = ({ differences, described }: SegmentProfile) => [
  ...differences.filter(({ on_map }, place) => place < 4 || !on_map),
  ...described,
];

function TypicalRows({ chosen }: { chosen: { segment: number } }) {
  const params = {
    path: useAnalysis().path,
    query: { ...chosen, order: "typical", limit: 5 } as const,
  };
  const query = api.useQuery("get", "/analyses/{analysis_id}/rows", { params });
  return (
    <Stack mt="sm">
      <Loaded query={query}>{(page) => page && <RowTable page={page} />}</Loaded>
    </Stack>
  );
}
