import "./explorer.css";

import { Box } from "@mantine/core";

import { Panel } from "../ui/Panel";
import { Glance } from "./Glance";
import { LayerPicker } from "./LayerPicker";
import { MapPlot } from "./MapPlot";
import { RowsPanel } from "./RowsPanel";
import { SelectionProfile } from "./SelectionProfile";
import { useView } from "./useView";

export function MapTab() {
  const view = useView();
  const { units, segment } = view.chosen;
  return (
    <>
      <Box className="beside-map">
        <Panel p="md" pb="xs">
          <LayerPicker />
          <MapPlot height="max(440px, 100vh - 300px)" {...view.layer} />
        </Panel>
        <Box className="side">{units || segment ? <SelectionProfile /> : <Glance />}</Box>
      </Box>
      <RowsPanel />
    </>
  );
}
