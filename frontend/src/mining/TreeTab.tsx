import "./mining.css";

import { Box, Stack } from "@mantine/core";
import { useState } from "react";
import { Navigate } from "react-router";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE_KEEP_LAST } from "../api/client";
import type { TreeRead, PlotData } from "../api/schema";
import { useCanEdit } from "../shell/session";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { Boundary, columnsOf, isComplete, type Split, splitDrawn } from "./drawing";
import { FocusPanel } from "./FocusPanel";
import { Legend } from "./Legend";
import { Outline } from "./Outline";
import { SplitPanel } from "./SplitPanel";
import { TreeResults } from "./TreeResults";
import { useEditTree, useFocus, useNode, usePlots, useTree } from "./useMining";

export function TreeTab() {
  const [tree, plots] = [useTree(), usePlots()];
  if (!useAnalysis().analysis.target) return <Navigate to=".." relative="path" replace />;
  return (
    <Loaded<unknown> query={tree.data ? plots : tree} height={560}>
      {() => <Builder tree={tree.data as TreeRead} plots={plots.data as PlotData} />}
    </Loaded>
  );
}

function Builder({ tree, plots }: { tree: TreeRead; plots: PlotData }) {
  const { analysis, path } = useAnalysis();
  const { node, at } = useNode();
  const shared = { editing: useEditTree(tree), canEdit: useCanEdit(analysis.project_id) };
  const focus = useFocus(plots, node!.split ? columnsOf(node!.split) : []);

  const split = shared.editing.draft ?? node!.split ?? undefined;
  function onDraft(next: Split) {
    shared.editing.setDraft(next);
    focus.show(columnsOf(next));
  }

  const [chosen, setChosen] = useState<number[]>([]);
  const classes = chosen.filter((code) => plots.classes[code].rows);
  const request = { params: { path }, body: { ...at, classes } };
  const options = { ...IMMUTABLE_KEEP_LAST, enabled: classes.length > 0 };
  const picked = api.useQuery("post", "/analyses/{analysis_id}/plots/pick", request, options);
  return (
    <Stack gap="sm">
      <Box>
        <Legend plots={plots} chosen={classes} onChoose={setChosen} />
        <Note mt={2}>
          {plots.sentence} {!tree.accuracy.held_out && tree.accuracy.basis}
        </Note>
      </Box>
      <Box className="mining tree">
        <Outline {...shared} tree={tree} />
        <FocusPanel
          {...{ plots, focus }}
          picked={options.enabled ? picked.data?.points : undefined}
          hint="Drag to draw a split."
          onDrag={(scales, drag, isClick) =>
            isClick || onDraft(splitDrawn(scales, drag, split?.missing))
          }
        >
          {(scales, drag) => {
            const shown =
              drag && (drag.x0 !== drag.x1 || drag.y0 !== drag.y1)
                ? splitDrawn(scales, drag)
                : split;
            return shown && isComplete(shown) && <Boundary scales={scales} split={shown} />;
          }}
        </FocusPanel>
        <SplitPanel key={at.node} {...shared} {...{ plots, split, onDraft }} />
      </Box>
      {tree.nodes.length > 1 && <TreeResults tree={tree} />}
    </Stack>
  );
}
