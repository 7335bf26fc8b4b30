import { Box, Button, Group, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE } from "../api/client";
import type { Plane } from "../api/schema";
import type { MapRead } from "../explorer/units";
import { useMap, useSelectedUnits, useView } from "../explorer/useView";
import { count } from "../ui/format";
import { Pager } from "../ui/Pager";
import { Empty, Loaded } from "../ui/states";
import { PlaneCard } from "./PlaneCard";

export function PlanesTab() {
  const view = useView();
  const map = useMap().data;
  const selected = useSelectedUnits();
  const [typed, setTyped] = useState(view.get("find") ?? "");
  const [search] = useDebouncedValue(typed.trim(), 150);
  const [offset, setOffset] = useState(0);
  const query = api.useQuery(
    "get",
    "/analyses/{analysis_id}/map/planes",
    { params: { path: useAnalysis().path, query: { search, limit: 24, offset } } },
    { ...IMMUTABLE, placeholderData: keepPreviousData },
  );

  function find(text: string) {
    setTyped(text);
    setOffset(0);
    view.set({ find: text });
  }

  return (
    <>
      <Group gap="sm">
        <TextInput
          type="search"
          aria-label="Find a column"
          placeholder="Find a column"
          w={260}
          leftSection={<IconSearch size={16} />}
          value={typed}
          onChange={(event) => find(event.currentTarget.value)}
        />
        <Text size="sm" c="dimmed" flex={1}>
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
