import { Alert, Button, Group, Text } from "@mantine/core";
import { useMatch } from "react-router";

import type { AnalysisRead } from "../api/schema";
import { useViewOf } from "../explorer/useView";
import { count } from "../ui/format";

/** Says so when the segments on screen are not the team's current ones. */
export function CutNotice({ analysis }: { analysis: AnalysisRead }) {
  const view = useViewOf(analysis);
  const latest = analysis.segments_revision;
  // The slider has its own buttons to save or discard a preview.
  const besideSlider = useMatch("/analyses/:id/segments");
  const isPast = view.cut.segments_revision !== latest;
  if (!isPast && (!view.count || besideSlider)) return null;
  const [text, action, changes] = isPast
    ? [
        "The segments have been edited since. You see them as they were.",
        "Show the current ones",
        { revision: view.count ? latest : null },
      ]
    : [
        `You are trying a cut into ${count(view.count!, "segment")}, which is not saved.`,
        "Back to the saved ones",
        { revision: null, count: null },
      ];
  return (
    <Alert py={6} role="status">
      <Group justify="space-between" gap="xs">
        <Text size="sm">{text}</Text>
        <Button size="xs" variant="default" onClick={() => view.set({ ...changes, segment: null })}>
          {action}
        </Button>
      </Group>
    </Alert>
  );
}
