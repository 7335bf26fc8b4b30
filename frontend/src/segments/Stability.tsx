import { Badge, Tooltip } from "@mantine/core";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import { Figure } from "../ui/Figure";
import { percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";

// Half of a group that was split at random overlaps its match by about one half.
const STABLE = 0.8;
const DISSOLVED = 0.6;

/** How well a segment comes back in other samples of the rows. */
export function StabilityBadge({ stability }: { stability: number }) {
  const [word, color] =
    stability >= STABLE
      ? ["Stable", "teal"]
      : stability >= DISSOLVED
        ? ["Loose", "gray"]
        : ["Unstable", "orange"];
  return (
    <Tooltip
      label={`When groups are sought in other samples of the rows, this segment overlaps its best match by ${percent(stability)}.`}
    >
      <Badge component="span" color={color} flex="none" tabIndex={0}>
        {word} · {percent(stability)}
      </Badge>
    </Tooltip>
  );
}

/** Stability and separation for each number of segments. */
export function CountChart() {
  const params = { path: useAnalysis().path };
  const query = api.useQuery("get", "/analyses/{analysis_id}/segments/counts/figure", { params });
  return (
    <Panel
      title="How many segments?"
      description="Stable segments come back in other samples of the rows. Separation is the share of the variation between rows that they account for. A good count has both."
    >
      <Loaded query={query} height={260}>
        {(figure) => <Figure figure={figure} name="Stability and separation by count" />}
      </Loaded>
    </Panel>
  );
}
