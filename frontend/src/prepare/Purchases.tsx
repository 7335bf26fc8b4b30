import { Button } from "@mantine/core";
import { IconWand } from "@tabler/icons-react";
import { useNavigate } from "react-router";

import { api } from "../api/client";
import type { Shown } from "../dataset/useShown";
import { Panel } from "../ui/Panel";
import type { Step } from "./draft";
import { usePreparation } from "./PreparationPanel";

interface Props {
  datasetId: string;
  version?: number;
  onPick: (steps: Step[]) => void;
}

/** A panel with the one-click roll-up, if a dataset's rows look like purchases. */
function useOffer({ datasetId, version, onPick }: Props) {
  const params = { path: { dataset_id: datasetId }, query: { version } };
  const steps = api.useQuery("get", "/datasets/{dataset_id}/roll-up", { params }).data?.steps;
  const last = steps?.at(-1);
  if (!last || !("measures" in last)) return null;
  return (
    <Panel
      title="These rows look like purchases"
      description={`To map customers, make one row for each ${last.key}.`}
      actions={
        <Button variant="light" leftSection={<IconWand size={16} />} onClick={() => onPick(steps!)}>
          Recency, frequency and spend
        </Button>
      }
    />
  );
}

/** The offer on a dataset's own screen, until something has been prepared from it. */
export function RollUpOffer({ shown }: { shown: Shown }) {
  const navigate = useNavigate();
  const datasetId = shown.path.dataset_id;
  const offer = useOffer({
    datasetId,
    version: shown.version.number,
    onPick: (steps) => void navigate(`/datasets/${datasetId}/prepare`, { state: steps }),
  });
  return usePreparation(shown)?.used_by.length === 0 && offer;
}

/** What stands in place of the steps while there are none. */
export function FirstStep(props: Props) {
  return (
    useOffer(props) ?? (
      <Panel title="Add a step" description="Each works on the result of the one before." />
    )
  );
}
