import { Button, Group, Select } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconAdjustmentsHorizontal, IconHexagons } from "@tabler/icons-react";
import { useState } from "react";

import type { ColumnKind } from "../api/schema";
import { useColumns } from "../dataset/useColumns";
import { MOST_OPTIONS } from "../theme";
import { Panel } from "../ui/Panel";
import { targets } from "./options/fields";
import { OptionsDrawer } from "./options/OptionsDrawer";
import { useStart } from "./useAnalysis";

interface Props {
  datasetId: string;
  version: number;
  /** The target that the file declares. */
  target: string | null;
  /** Whether a change is being read, without which the map would be of the wrong table. */
  isChanging: boolean;
}

export function StartPanel({ datasetId, version, target: declared, isChanging }: Props) {
  const columns = useColumns(datasetId, version) ?? [];
  // Among more columns than the list shows, the class is the likeliest target, so categories lead.
  const isWide = columns.length > MOST_OPTIONS;
  const rank = ({ kind }: ColumnKind) => Number(isWide && kind !== "categorical");
  const [target, setTarget] = useState(declared);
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
          placeholder={isWide ? "No target. Type to find one" : "No target"}
          searchable
          clearable
          nothingFoundMessage="No such column"
          clearButtonProps={{ "aria-label": "Use no target" }}
          w={320}
          data={targets(columns.toSorted((a, b) => rank(a) - rank(b)))}
          value={target}
          onChange={setTarget}
        />
        <Button
          leftSection={<IconHexagons size={18} />}
          loading={isPending}
          disabled={isChanging}
          onClick={() => start(request)}
        >
          Make the map
        </Button>
        <Button
          variant="subtle"
          color="gray"
          leftSection={<IconAdjustmentsHorizontal size={18} />}
          disabled={isChanging}
          onClick={open}
        >
          Options
        </Button>
      </Group>
      {tuning && <OptionsDrawer request={request} keepsVersion onClose={close} />}
    </Panel>
  );
}
