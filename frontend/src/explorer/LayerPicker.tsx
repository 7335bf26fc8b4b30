import { Group, SegmentedControl, Select, Switch, Tooltip } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE_KEEP_LAST, queries } from "../api/client";
import { useIsPhone } from "../ui/phone";
import { useMap, useMapFigureOptions, useView } from "./useView";

export function LayerPicker() {
  const { analysis } = useAnalysis();
  const view = useView();
  const layers = useMap().data?.layers ?? [];
  const { layer } = view.layer;
  const column = view.get("column") ?? analysis.columns[0];
  const figureOf = useMapFigureOptions();
  const isPhone = useIsPhone();
  const show = (name: string | null) => view.set({ layer: name, value: null });
  const prefetch = (name: string) =>
    queries.prefetchQuery(figureOf({ ...view.layer, layer: name, value: undefined }));
  return (
    <Group gap="xs" mb="xs" mih={32}>
      {isPhone ? (
        <Select
          size="xs"
          w={150}
          aria-label="Layer"
          data={layers.map(({ name, label }) => ({ value: name, label }))}
          value={layer}
          onChange={show}
        />
      ) : (
        <SegmentedControl
          size="xs"
          aria-label="Layer"
          data={layers.map(({ name, label }) => ({
            value: name,
            label: <div onPointerEnter={() => prefetch(name)}>{label}</div>,
          }))}
          value={layer}
          onChange={show}
        />
      )}
      {layer === "plane" && <ColumnPicker column={column} />}
      {layer === "plane" && <ValuePicker column={column} />}
      {layer === "target" && <ValuePicker column={analysis.target!} />}
      {analysis.target && ["overview", "pies"].includes(layer) && (
        <Tooltip
          refProp="rootRef"
          label="Colour by every row’s class, as the paper does. Most of those rows shaped the map, so this flatters it."
        >
          <Switch
            size="xs"
            ml="auto"
            label="Colour by all rows"
            checked={!!view.get("all")}
            onChange={(event) => view.set({ all: event.currentTarget.checked ? 1 : null })}
          />
        </Tooltip>
      )}
    </Group>
  );
}

function useMapColumns(search: string) {
  const params = { path: useAnalysis().path, query: { search, limit: 100 } };
  const options = IMMUTABLE_KEEP_LAST;
  return (
    api.useQuery("get", "/analyses/{analysis_id}/map/columns", { params }, options).data?.items ??
    []
  );
}

function ColumnPicker({ column }: { column: string }) {
  const view = useView();
  const [typed, setTyped] = useState(column);
  const [search] = useDebouncedValue(typed === column ? "" : typed, 120);
  const found = useMapColumns(search).filter(({ is_target }) => !is_target);
  const names = (onMap: boolean) => found.filter((c) => c.on_map === onMap).map((c) => c.column);
  const unlisted = found.some((each) => each.column === column) ? [] : [column];
  return (
    <Select
      size="xs"
      w={170}
      aria-label="Column"
      searchable
      nothingFoundMessage="No such column"
      data={[
        ...unlisted,
        { group: "On the map", items: names(true) },
        { group: "Left off the map", items: names(false) },
      ]}
      value={column}
      onSearchChange={setTyped}
      onFocus={(event) => event.currentTarget.select()}
      onChange={(name) => view.set({ column: name, value: null })}
    />
  );
}

function ValuePicker({ column }: { column: string }) {
  const view = useView();
  const values = useMapColumns(column).find((each) => each.column === column)?.values ?? [];
  if (!values.length) return null;
  return (
    <Select
      size="xs"
      w={150}
      aria-label="Show the share of"
      placeholder="Share of one value"
      searchable
      clearable
      data={[...new Set(values)]}
      value={view.get("value") ?? null}
      onChange={(value) => view.set({ value })}
    />
  );
}
