import { Grid, Stack } from "@mantine/core";
import { useState } from "react";

import { useAnalysis } from "../analysis/useAnalysis";
import type { ScoreColumn } from "../api/schema";
import { ScheduleButton } from "../schedules/ScheduleButton";
import { Curl } from "../ui/Curl";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { InlineLink } from "../ui/text";
import { ScoredFiles } from "./ScoredFiles";
import { TryRow } from "./TryRow";
import { type Cells, scoreRequest, useSampleRow } from "./useSampleRow";

export function ScoreTab() {
  const { columns, query } = useSampleRow(useAnalysis().analysis.id);
  return (
    <Loaded query={query} height={480}>
      {(sample) => <Scoring columns={columns} sample={sample} />}
    </Loaded>
  );
}

function Scoring({ columns, sample }: { columns: ScoreColumn[]; sample: Cells }) {
  const { analysis } = useAnalysis();
  const [row, setRow] = useState(sample);
  const token = <InlineLink to="/account">an API token</InlineLink>;
  return (
    <Grid>
      <Grid.Col span={{ base: 12, md: 7 }}>
        <Stack>
          <TryRow columns={columns} row={row} onChange={setRow} />
          <Panel
            title="From your own code"
            description={<>This scores the row above. Send many in one request, with {token}.</>}
          >
            <Curl path={`/analyses/${analysis.id}/score`} body={scoreRequest(columns, row)} />
          </Panel>
        </Stack>
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 5 }}>
        <Stack>
          <ScoredFiles />
          <Panel
            title="Keep it current"
            description="A schedule retrains this map as the dataset changes, and gives you one address that always scores with the latest map to pass its checks."
            actions={<ScheduleButton analysis={analysis} />}
          />
        </Stack>
      </Grid.Col>
    </Grid>
  );
}
