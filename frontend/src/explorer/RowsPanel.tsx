import { Box, Button, Group, SegmentedControl, Text } from "@mantine/core";
import { useInViewport } from "@mantine/hooks";
import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, apiUrl } from "../api/client";
import { fetchWithProgress } from "../api/waiting";
import { Download } from "../ui/buttons";
import { count } from "../ui/format";
import { Pager, usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { SearchInput } from "../ui/SearchInput";
import { Loaded } from "../ui/states";
import { RowTable } from "./RowTable";
import { FOLLOWING, useView } from "./useView";

type Order = "table" | "typical" | "unusual";

const ORDERS: { value: Order; label: string }[] = [
  { value: "table", label: "In order" },
  { value: "typical", label: "Most typical" },
  { value: "unusual", label: "Most unusual" },
];

/** The rows of the selection, or all of them. With `unusual`, the oddest come first, explained. */
export function RowsPanel({ unusual }: { unusual?: boolean }) {
  const { analysis, path } = useAnalysis();
  const view = useView();
  const [order, setOrder] = useState<Order>(unusual ? "unusual" : "table");
  const [search, setSearch] = useState("");
  const selecting = !search && (view.chosen.units || view.chosen.segment);

  // A search covers the whole table, whatever is selected.
  const filter = search ? { search, ...view.cut } : view.chosen;
  const [paging, setOffset] = usePaging(12, [filter, order]);
  // Rows cost the server more than figures do, so they wait until they are scrolled into view.
  const { ref, inViewport } = useInViewport();
  const [seen, setSeen] = useState(false);
  if (inViewport && !seen) setSeen(true);
  const params = { path, query: { ...filter, order, ...paging } };
  const query = api.useQuery(
    "get",
    "/analyses/{analysis_id}/rows",
    { params, fetch: fetchWithProgress },
    { ...FOLLOWING, enabled: seen },
  );

  return (
    <Panel
      title={`${unusual ? "Unusual rows" : "Rows"}${selecting ? " in the selection" : ""}`}
      description={
        order === "unusual"
          ? "Anomaly is the share of rows that are less unusual. “Usually” is what the rest of the row suggests, and a percentage is that column’s part in the anomaly."
          : query.data && count(query.data.total, "row")
      }
    >
      <Group ref={ref} gap="xs" mb="xs">
        <SearchInput
          name="Find a row"
          placeholder="Find a row by its identifier"
          onSearch={setSearch}
        />
        {!unusual && (
          <SegmentedControl
            size="xs"
            aria-label="Order"
            data={ORDERS}
            value={order}
            onChange={setOrder}
          />
        )}
        {selecting && (
          <Button size="xs" variant="subtle" onClick={() => view.selectUnits([])}>
            Show all rows
          </Button>
        )}
        <Group gap="xs" ml="auto">
          {Object.entries({ CSV: "csv", Excel: "xlsx" }).map(([label, ending]) => (
            <Download
              key={label}
              href={apiUrl(`/analyses/${analysis.id}/rows.${ending}`, { ...filter, order })}
            >
              {label}
            </Download>
          ))}
        </Group>
      </Group>
      <Box mih={120}>
        {seen && (
          <Loaded query={query} height={300}>
            {(page) =>
              page?.total ? (
                <>
                  <RowTable page={page} explained={order === "unusual"} />
                  <Pager page={{ total: page.total, ...paging }} onChange={setOffset} />
                </>
              ) : (
                <Text size="sm" c="dimmed" ta="center" py="xl">
                  {search ? "No row’s identifier contains this." : "No row lies in these units."}
                </Text>
              )
            }
          </Loaded>
        )}
      </Box>
    </Panel>
  );
}

export const UnusualTab = () => <RowsPanel unusual />;
