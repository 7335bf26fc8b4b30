import { SimpleGrid } from "@mantine/core";

import { EvaluationProgress } from "../analysis/EvaluationProgress";
import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import { Figure } from "../ui/Figure";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";

/** What acting on the scores would give, once they have been tested on unseen rows. */
export function GainsPanels() {
  return useAnalysis().analysis.evaluation ? <Tested /> : <EvaluationProgress />;
}

function Tested() {
  const params = { path: useAnalysis().path };
  const query = api.useQuery("get", "/analyses/{analysis_id}/gains", { params });
  return (
    <Loaded query={query} height={480}>
      {({ gains, figures }) =>
        gains ? (
          <SimpleGrid cols={{ base: 1, md: 2 }}>
            <Panel title="Gains of the scores" description={gains.sentence}>
              <Figure figure={figures.gains} name="Gains chart" />
              <Note mt="xs">
                From {count(gains.rows, "row")}, each scored by a model that never saw it. The ROC
                area is the chance that a case scores above another row: guessing gives 0.5.
              </Note>
            </Panel>
            <Panel title="Calibration" description={gains.calibration}>
              <Figure figure={figures.calibration} name="Calibration plot" />
              <Note mt="xs">
                The same rows, in bands from the lowest scores to the highest. Near the line, a
                score can be taken at face value.
              </Note>
            </Panel>
          </SimpleGrid>
        ) : (
          <Panel
            title="Gains of the scores"
            description="There are too few cases to test the scores on, or this map is older than they are. A new map gets them."
          />
        )
      }
    </Loaded>
  );
}
