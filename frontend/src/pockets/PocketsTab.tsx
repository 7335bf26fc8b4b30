import { ActionIcon, Badge, Grid, Tooltip } from "@mantine/core";
import { IconDownload, IconTarget } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, apiUrl } from "../api/client";
import { useDownload } from "../api/download";
import type { Pocket, PocketList } from "../api/schema";
import { fetchWithProgress } from "../api/waiting";
import { MapPlot } from "../explorer/MapPlot";
import { useView } from "../explorer/useView";
import { Conditions } from "../segments/RuleText";
import { Download } from "../ui/buttons";
import { DataTable } from "../ui/DataTable";
import { number, percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { GainsPanels } from "./GainsPanels";

export function PocketsTab() {
  const params = { path: useAnalysis().path };
  const query = api.useQuery("get", "/analyses/{analysis_id}/pockets", {
    params,
    fetch: fetchWithProgress,
  });
  return (
    <>
      <Loaded query={query} height={420}>
        {(found) =>
          found?.pockets.length ? (
            <Found key={found.positive} {...found} />
          ) : (
            <Empty icon={IconTarget} title="No pockets">
              {found?.sentence}
            </Empty>
          )
        }
      </Loaded>
      <GainsPanels />
    </>
  );
}

function Found({ pockets, positive, sentence }: PocketList) {
  const { analysis } = useAnalysis();
  const view = useView();
  const { linkTo } = useDownload();
  const [chosen, choose] = useState<Pocket>();
  const hasLift = pockets[0].lift !== null;
  const rowsOf = ({ number: pocket }: Pocket) =>
    apiUrl(`/analyses/${analysis.id}/rows.csv`, { pocket, ...view.cut });
  return (
    <Grid>
      <Grid.Col span={{ base: 12, lg: 8 }}>
        <Panel
          h="100%"
          title="Pockets"
          description={sentence}
          actions={<Download href={apiUrl(`/analyses/${analysis.id}/pockets.csv`)}>List</Download>}
        >
          <DataTable
            minWidth={620}
            items={pockets}
            isChosen={(pocket) => pocket === chosen}
            columns={[
              {
                title: "Pocket",
                width: 60,
                cell: (pocket) => (
                  <Badge
                    component="button"
                    variant="filled"
                    circle
                    size="lg"
                    autoContrast
                    color={pocket.colour}
                    style={{ cursor: "pointer" }}
                    aria-label={`Show only pocket ${pocket.number} on the map`}
                    aria-pressed={pocket === chosen}
                    onClick={() => choose(pocket === chosen ? undefined : pocket)}
                  >
                    {pocket.number}
                  </Badge>
                ),
              },
              { title: "Rule", wraps: true, cell: ({ rule }) => <Conditions {...rule} /> },
              {
                title: "Rows",
                right: true,
                cell: ({ rows, share }) => (
                  <Stated figure={number(rows)} note={`${percent(share)} of all`} />
                ),
              },
              {
                title: positive === null ? "Mean" : "Rate",
                right: true,
                cell: ({ rate_text, interval_text, held_out_rows }) => (
                  <>
                    <Stated figure={<b>{rate_text}</b>} note={interval_text} />
                    <Note>from {number(held_out_rows)} held out</Note>
                  </>
                ),
              },
              hasLift && { title: "Lift", right: true, cell: ({ lift }) => `${lift!.toFixed(1)}×` },
              hasLift && {
                title: positive === null ? "Of the total" : "Of all cases",
                right: true,
                cell: ({ share_of_cases }) => percent(share_of_cases!),
              },
              {
                cell: (pocket) => (
                  <Tooltip label="Download its rows">
                    <ActionIcon
                      component="a"
                      {...linkTo(rowsOf(pocket))}
                      variant="subtle"
                      color="gray"
                      aria-label={`Download the rows of pocket ${pocket.number}`}
                    >
                      <IconDownload size={16} />
                    </ActionIcon>
                  </Tooltip>
                ),
              },
            ]}
          />
          <Note mt="xs">
            No row is in two pockets. The rules were found without the held-out rows; each{" "}
            {positive === null ? "mean" : "rate"} and its 95% interval come from those alone. Click
            a number to see only that pocket on the map.
          </Note>
        </Panel>
      </Grid.Col>
      <Grid.Col span={{ base: 12, lg: 4 }}>
        <Panel h="100%" title={chosen ? `Pocket ${chosen.number} on the map` : "On the map"}>
          <MapPlot layer="pockets" value={chosen && String(chosen.number)} compact height={380} />
        </Panel>
      </Grid.Col>
    </Grid>
  );
}

function Stated({ figure, note }: { figure: ReactNode; note: string }) {
  return (
    <>
      {figure}
      <Note>{note}</Note>
    </>
  );
}
