import { Button, Group, Select } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconAdjustmentsHorizontal, IconHexagons } from "@tabler/icons-react";
import { useState } from "react";

import { useColumns } from "../dataset/useColumns";
import { Panel } from "../ui/Panel";
import { mappable } from "./options/fields";
import { OptionsDrawer } from "./options/OptionsDrawer";
import { useStart } from "./useAnalysis";

interface Props {
  datasetId: string;
  version: number;
  /** The target that the file declares. */
  target: string | null;
}

export function StartPanel({ datasetId, version, ...declared }: Props) {
  const columns = useColumns(datasetId, version);
  const [target, setTarget] = useState(declared.target);
  const [tuning, { open, close }] = useDisclosure();
  const { start, isPending } = useStart();
  const request = { dataset_id: datasetId, version, target };
  return (
    <Panel
      title="Make a map"
      description="Pick the column that you want to explain, or leave it empty to look for groups in the whole table."
    >
      <Group gap="sm">
        <Select
          aria-label="Target"
          placeholder="No target"
          searchable
          clearable
          nothingFoundMessage="No such column"
          clearButtonProps={{ "aria-label": "Use no target" }}
          w={320}
          data={mappable(columns)}
          value={target}
          onChange={setTarget}
        />
        <Button
          leftSection={<IconHexagons size={18} />}
          loading={isPending}
          onClick={() => start(request)}
        >
          Make the map
        </Button>
        <Button
          variant="subtle"
          color="gray"
          leftSection={<IconAdjustmentsHorizontal size={18} />}
          onClick={open}
        >
          Options
        </Button>
      </Group>
      {tuning && <OptionsDrawer request={request} onClose={close} />}
    </Panel>
  );
}
