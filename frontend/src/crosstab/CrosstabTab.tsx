import { Group, SegmentedControl, Stack, Switch } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, apiUrl } from "../api/client";
import type { Crosstab } from "../api/schema";
import { ColumnSearch } from "../explorer/ColumnSearch";
import { FOLLOWING, useView } from "../explorer/useView";
import { Download } from "../ui/buttons";
import { Pager, usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { type Measure, MEASURES } from "./cells";
import { Grid } from "./Grid";
import { Markers } from "./Markers";

export function CrosstabTab() {
  const { analysis, path } = useAnalysis();
  const view = useView();
  const search = view.get("find") ?? "";
  const order = view.get("order") === "table" ? "table" : "difference";
  const [paging, setOffset] = usePaging(40, [search, order]);
  const query = api.useQuery(
    "get",
    "/analyses/{analysis_id}/crosstab",
    { params: { path, query: { search, order, ...paging, ...view.cut } } },
    FOLLOWING,
  );
  const isWide = query.data?.wide;
  const asked = Object.keys(MEASURES).find((name) => name === view.get("show")) as Measure;
  const measure: Measure | undefined = asked ?? (isWide ? undefined : "estimate");
  const choices = Object.entries(MEASURES).map(([value, { label }]) => ({ value, label }));

  const body = (table: Crosstab) => {
    if (!table.total) return <Empty icon={IconSearch} title="No column’s name contains this" />;
    if (!measure) return <Markers search={search} segments={table.segments} />;
    return (
      <Panel>
        <Grid table={table} measure={measure} />
        <Pager page={{ ...paging, total: table.total }} onChange={setOffset} />
        <Note mt="sm">{table.note} An index of 100 is the total’s figure.</Note>
      </Panel>
    );
  };
  return (
    <>
      <Group gap="sm">
        <ColumnSearch />
        <SegmentedControl
          size="xs"
          aria-label="Figures to show"
          data={isWide ? [{ value: "markers", label: "Markers" }, ...choices] : choices}
          value={measure ?? "markers"}
          onChange={(show) => view.set({ show })}
        />
        {measure && (
          <Switch
            size="xs"
            label="Largest differences first"
            checked={order === "difference"}
            onChange={() => view.set({ order: order === "table" ? null : "table" })}
          />
        )}
        <Group ml="auto">
          <Download href={apiUrl(`/analyses/${analysis.id}/crosstab.csv`, view.cut)}>
            Whole table
          </Download>
        </Group>
      </Group>
      <Loaded query={query} height={480}>
        {(table) => <Stack opacity={query.isPlaceholderData ? 0.6 : 1}>{body(table)}</Stack>}
      </Loaded>
    </>
  );
}
