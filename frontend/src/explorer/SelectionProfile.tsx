import { Button, CloseButton, Stack, Title } from "@mantine/core";
import { IconScissors } from "@tabler/icons-react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import { RuleText } from "../segments/RuleText";
import { useEditSegments } from "../segments/useEditSegments";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { Differences } from "./Differences";
import { sizeText } from "./size";
import { TargetClaim } from "./TargetClaim";
import { FOLLOWING, useSegments, useSelectedUnits, useView } from "./useView";

/** The selected rows against the rest. */
export function SelectionProfile() {
  const view = useView();
  const units = useSelectedUnits();
  const segment = useSegments().data?.segments.find(({ id }) => id === view.chosen.segment);
  const { analysis, path } = useAnalysis();
  const params = { path, query: view.chosen };
  const query = api.useQuery("get", "/analyses/{analysis_id}/profile", { params }, FOLLOWING);
  const profile = query.data;
  return (
    <Panel
      mih="100%"
      title={
        segment?.name ?? (units.length === 1 ? `Unit ${units[0]}` : count(units.length, "unit"))
      }
      description={<span role="status">{profile && sizeText(profile, analysis.options, 1)}</span>}
      actions={
        <CloseButton aria-label="Clear the selection" onClick={() => view.selectUnits([])} />
      }
    >
      <Loaded query={query} height={320}>
        {({ target, differences, rows }) => (
          <Stack opacity={query.isPlaceholderData ? 0.6 : 1}>
            {rows > 0 && target && <TargetClaim claim={target} />}
            {segment?.rule && <RuleText rule={segment.rule} />}
            {rows > 0 && (
              <div>
                <Title order={3} mb="xs">
                  What sets them apart
                </Title>
                <Differences differences={differences} most={12} />
              </div>
            )}
            {!segment && <SplitButton />}
          </Stack>
        )}
      </Loaded>
    </Panel>
  );
}

/** Make the selected units a segment of their own. */
export function SplitButton() {
  const view = useView();
  const units = useSelectedUnits();
  const { edit, canEdit, isPending } = useEditSegments();
  if (!canEdit) return null;
  if (view.count) return <Note>Save or leave this cut to make a segment of these units.</Note>;
  return (
    <Button
      variant="default"
      size="xs"
      leftSection={<IconScissors size={15} />}
      loading={isPending}
      onClick={() =>
        edit({ action: "split", units }, (saved) =>
          view.set({
            segment: saved.units[units[0]],
            units: null,
            layer: "segments",
            revision: saved.revision,
          }),
        )
      }
    >
      Make {units.length === 1 ? "this unit" : `these ${units.length} units`} a segment
    </Button>
  );
}
