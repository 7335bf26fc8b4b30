import { Button, Group, Select } from "@mantine/core";
import { IconHourglass } from "@tabler/icons-react";

import { requestOf, requestWithColumns, useAnalysis, useStart } from "../analysis/useAnalysis";
import { api, apiUrl, IMMUTABLE } from "../api/client";
import type { SurvivalCurve, SurvivalColumns } from "../api/schema";
import { useView } from "../explorer/useView";
import { SegmentName } from "../segments/SegmentName";
import { useCanEdit } from "../shell/session";
import { Download } from "../ui/buttons";
import { DataTable } from "../ui/DataTable";
import { Figure } from "../ui/Figure";
import { number } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { Note } from "../ui/text";

interface Outcome {
  time: string;
  event: string;
  value: string;
}

export function SurvivalTab() {
  const params = { path: useAnalysis().path };
  const query = api.useQuery(
    "get",
    "/analyses/{analysis_id}/survival/columns",
    { params },
    IMMUTABLE,
  );
  return <Loaded query={query}>{(columns) => <Chooser {...columns} />}</Loaded>;
}

function Chooser({ times, events, suggested }: SurvivalColumns) {
  const view = useView();
  if (!times.length || !events.length) {
    return (
      <Empty icon={IconHourglass} title="This table has no time with an event">
        Survival curves need a column of how long each row was followed, and one that says whether
        the event happened.
      </Empty>
    );
  }
  const time = view.get("time") ?? (suggested ? times[0] : undefined);
  const event = view.get("event") ?? (suggested ? events[0].column : undefined);
  const offered = events.find(({ column }) => column === event);
  const value = view.get("happened") ?? offered?.value;
  return (
    <>
      <Group gap="sm">
        <Select
          searchable
          label="Time followed"
          data={times}
          value={time ?? null}
          onChange={(time) => view.set({ time })}
        />
        <Select
          searchable
          label="Event column"
          data={events.map(({ column }) => column)}
          value={event ?? null}
          onChange={(event) => view.set({ event, happened: null })}
        />
        <Select
          label="Value that means the event"
          disabled={!offered}
          data={offered?.values}
          value={value ?? null}
          onChange={(happened) => view.set({ happened })}
        />
      </Group>
      {time && event && value ? (
        <Curves time={time} event={event} value={value} />
      ) : (
        <Empty icon={IconHourglass} title="How long does each segment last?">
          Choose a length of time, and what marks the event that ends it, such as a death or a
          cancellation.
        </Empty>
      )}
    </>
  );
}

function Curves(outcome: Outcome) {
  const { analysis, path } = useAnalysis();
  const query = { ...outcome, ...useView().cut };
  const request = { params: { path, query } };
  const found = api.useQuery("get", "/analyses/{analysis_id}/survival", request, IMMUTABLE);
  const drawn = api.useQuery("get", "/analyses/{analysis_id}/survival/figure", request, IMMUTABLE);
  const name = ({ segment, name, colour }: SurvivalCurve) => (
    <SegmentName segment={{ id: segment, name, colour }} />
  );
  return (
    <Loaded query={found} height={480}>
      {({ sentence, basis, curves, ticks, mapped }) => (
        <Panel
          title="Survival by segment"
          description={sentence}
          actions={
            <>
              {mapped.length > 0 && <MapWithout columns={mapped} outcome={outcome} />}
              <Download href={apiUrl(`/analyses/${analysis.id}/survival.csv`, query)}>
                Curves
              </Download>
            </>
          }
        >
          <Loaded query={drawn} height={440}>
            {(figure) => <Figure figure={figure} name="Kaplan-Meier curves" />}
          </Loaded>
          <DataTable
            minWidth={720}
            items={curves}
            columns={[
              { title: "Segment", wraps: true, cell: name },
              { title: "Rows", right: true, cell: ({ rows }) => number(rows) },
              { title: "Events", right: true, cell: ({ events }) => number(events) },
              {
                title: "Median",
                right: true,
                cell: ({ median }) => (median === null ? "not reached" : number(median)),
              },
              ...ticks.slice(1).map((tick, place) => ({
                title: `${place ? "at" : "At risk at"} ${number(tick)}`,
                right: true,
                dimmed: true,
                cell: ({ at_risk }: SurvivalCurve) => number(at_risk[place + 1]),
              })),
            ]}
          />
          <Note mt="xs">{basis}</Note>
        </Panel>
      )}
    </Loaded>
  );
}

/** Starts the same analysis with some columns only described, and comes back to their curves. */
function MapWithout({ columns, outcome }: { columns: string[]; outcome: Outcome }) {
  const { analysis } = useAnalysis();
  const { time, event, value: happened } = outcome;
  const { start, isPending } = useStart(
    `/survival?${new URLSearchParams({ time, event, happened })}`,
  );
  const others = (names: string[]) => names.filter((name) => !columns.includes(name));
  const given = analysis.options.columns && others(analysis.options.columns);
  if (!useCanEdit(analysis.project_id) || given?.length === 0) return null;
  const request = {
    ...(given ? requestWithColumns(analysis, given) : requestOf(analysis)),
    pinned: others(analysis.options.pinned),
    excluded: [...others(analysis.options.excluded), ...columns],
  };
  return (
    <Button size="xs" loading={isPending} onClick={() => start(request)}>
      Map again without {columns.length > 1 ? "them" : "it"}
    </Button>
  );
}
