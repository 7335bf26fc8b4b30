import { Box, Button, Group, Text } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import type { Plane } from "../api/schema";
import { ColumnSearch } from "../explorer/ColumnSearch";
import type { MapRead } from "../explorer/units";
import { FOLLOWING, useMap, useSelectedUnits, useView } from "../explorer/useView";
import { count } from "../ui/format";
import { Pager, usePaging } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { PlaneCard } from "./PlaneCard";

export function PlanesTab() {
  const view = useView();
  const map = useMap().data;
  const selected = useSelectedUnits();
  const search = view.get("find") ?? "";
  const [paging, setOffset] = usePaging(24, search);
  const query = api.useQuery(
    "get",
    "/analyses/{analysis_id}/map/planes",
    { params: { path: useAnalysis().path, query: { search, ...paging } } },
    FOLLOWING, // The target’s plane follows the class of interest.
  );

  return (
    <>
      <Group gap="sm">
        <ColumnSearch />
        <Text size="sm" c="dimmed" flex="1 1 240px">
          The same map, coloured by each column. Point at a unit to read it in all of them, and
          click to select it.
        </Text>
        {selected.length > 0 && (
          <Button size="xs" variant="default" onClick={() => view.selectUnits([])}>
            Clear {count(selected.length, "selected unit")}
          </Button>
        )}
      </Group>
      <Loaded query={query} height={480}>
        {(page) => (
          <>
            {!page.total && <Empty icon={IconSearch} title="No column’s name contains this" />}
            {map && <Wall map={map} planes={page.items} />}
            <Pager page={page} onChange={setOffset} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Wall({ map, planes }: { map: MapRead; planes: Plane[] }) {
  const view = useView();
  const selected = useSelectedUnits();
  const [hovered, setHovered] = useState<number>();
  return (
    <Box
      display="grid"
      style={{ gap: 12, gridTemplateColumns: "repeat(auto-fill, minmax(230px, 1fr))" }}
    >
      {planes.map((plane) => (
        <PlaneCard
          key={plane.column}
          map={map}
          plane={plane}
          selected={selected}
          hovered={hovered}
          search={view.searchWith({
            layer: plane.is_target ? "target" : "plane",
            column: plane.is_target ? null : plane.column,
            value: null,
          })}
          onHover={setHovered}
          onSelect={view.selectUnits}
        />
      ))}
    </Box>
  );
}
