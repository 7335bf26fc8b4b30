import "./explorer.css";

import { Box } from "@mantine/core";

import { Panel } from "../ui/Panel";
import { Finding } from "./Finding";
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
      <Finding />
      <Box className="beside-map">
        <Panel p="md" pb="xs">
          <LayerPicker />
          <MapPlot height="max(400px, 100vh - 380px)" {...view.layer} />
        </Panel>
        <Box className="side">{units || segment ? <SelectionProfile /> : <Glance />}</Box>
      </Box>
      <RowsPanel />
    </>
  );
}
