import { Box, Button, Group, Slider, Title } from "@mantine/core";
import { useState } from "react";

import { useMap, useSegments, useView } from "../explorer/useView";
import { count } from "../ui/format";
import { Note } from "../ui/text";
import { History } from "./History";
import { LabelColumns } from "./LabelColumns";
import { useEditSegments } from "./useEditSegments";

const MOST_ON_SLIDER = 24;

/** Preview a cut into more or fewer segments, and save it for the team. */
export function CountSlider() {
  const view = useView();
  const map = useMap().data;
  const saved = useSegments().data?.segments.length;
  const { edit, canEdit, isPending } = useEditSegments();
  const [dragged, setDragged] = useState<number>();
  // The address changes a moment after a drag ends. Until then the thumb must not jump back.
  if (dragged && dragged === view.count) setDragged(undefined);
  if (!map || !saved) return <Box h={120} />;
  const shown = dragged ?? view.count ?? saved;
  const { suggested, sentence } = map.grouping;
  return (
    <Box mb="xs">
      <Group justify="space-between" mih={30}>
        <Title order={2}>{count(shown, "segment")}</Title>
        {view.count ? (
          <Group gap="xs">
            <Button
              size="xs"
              variant="default"
              onClick={() => view.set({ count: null, segment: null, revision: null })}
            >
              Back to the saved ones
            </Button>
            {canEdit && (
              <Button
                size="xs"
                loading={isPending}
                onClick={() => edit({ action: "recut", count: shown })}
              >
                Save for the team
              </Button>
            )}
          </Group>
        ) : (
          <Group gap={4}>
            <LabelColumns />
            <History />
          </Group>
        )}
      </Group>
      <Note>{sentence}</Note>
      {map.max_segments > 1 && (
        <Slider
          mt="sm"
          mb="lg"
          mx="md"
          size="sm"
          thumbLabel="Number of segments"
          min={1}
          max={Math.min(map.max_segments, Math.max(MOST_ON_SLIDER, saved))}
          marks={[{ value: suggested, label: "suggested" }]}
          styles={{ markLabel: { fontSize: 11, color: "var(--mantine-color-dimmed)" } }}
          value={shown}
          onChange={setDragged}
          onChangeEnd={(chosen) =>
            view.set({ count: chosen, segment: null, revision: view.cut.segments_revision })
          }
        />
      )}
    </Box>
  );
}
