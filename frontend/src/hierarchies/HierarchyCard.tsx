import { Button, Group, Modal, SegmentedControl } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";

import { nameOf } from "../analysis/options/fields";
import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE } from "../api/client";
import type { Hierarchy, HierarchyView } from "../api/schema";
import { useCanEdit } from "../shell/session";
import { Figure } from "../ui/Figure";
import { count, listing, shorten } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { Regroup } from "./Regroup";

type Matrix = "distances" | "cpm";

const VIEWS = [
  { value: "tree", label: "Tree" },
  { value: "distances", label: "Distances" },
  { value: "cpm", label: "CPM" },
];

export function HierarchyCard({ view }: { view: HierarchyView }) {
  const { column, labels } = view.hierarchy;
  const canEdit = useCanEdit(useAnalysis().analysis.project_id);
  const [shown, show] = useState("tree");
  const [regrouping, { open, close }] = useDisclosure();
  if (labels.length < 3) {
    return (
      <Panel
        title={column}
        description={`Only ${listing(labels.map((label) => `“${label}”`))}, so there is nothing to group.`}
      />
    );
  }
  return (
    <Panel
      title={column}
      description={`${count(labels.length, "value")}. ${origin(view.hierarchy)}`}
    >
      <Group justify="space-between" mb="xs">
        <SegmentedControl
          size="xs"
          aria-label={`View of ${column}`}
          data={VIEWS}
          value={shown}
          onChange={show}
        />
        {canEdit && (
          <Button size="xs" variant="default" onClick={open}>
            Regroup
          </Button>
        )}
      </Group>
      <div className="tall-figure">
        {shown === "tree" ? (
          <Figure figure={view.dendrogram} name={`Hierarchy of ${column}`} />
        ) : (
          <MatrixFigure column={column} matrix={shown as Matrix} />
        )}
      </div>
      {shown === "cpm" && (
        <Note>
          For each two values, the depth of the branch that they share: the deeper, the more alike.
        </Note>
      )}
      <Modal opened={regrouping} onClose={close} size="xl" title={`Regroup ${column}`}>
        <Regroup view={view} />
      </Modal>
    </Panel>
  );
}

function MatrixFigure({ column, matrix }: { column: string; matrix: Matrix }) {
  const params = { path: { ...useAnalysis().path, matrix }, query: { column } };
  const route = "/analyses/{analysis_id}/hierarchies/{matrix}";
  return (
    <Loaded query={api.useQuery("get", route, { params }, IMMUTABLE)} height={360}>
      {(figure) => <Figure figure={figure} name={`${matrix} of ${column}`} />}
    </Loaded>
  );
}

function origin({ method, context }: Hierarchy) {
  if (method === "expert") return "Grouped by an expert.";
  if (method === "onehot") return "This map uses 1-of-k coding, so all are equally far.";
  if (!context.length) return "No other column tells them apart, so all are equally far.";
  return `Learned by ${nameOf(method)} from ${listing(
    context.map((name) => shorten(name, 40)),
    4,
  )}.`;
}
