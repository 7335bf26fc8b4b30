import { Alert } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useEffect } from "react";

import { EvaluationProgress } from "../analysis/EvaluationProgress";
import { useAnalysis } from "../analysis/useAnalysis";
import { api } from "../api/client";
import { Figure } from "../ui/Figure";
import { percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { ChosenColumns } from "./ChosenColumns";
import { ExpertTable } from "./ExpertTable";
import { HonestAccuracy } from "./HonestAccuracy";

export function SelectionTab() {
  const { analysis, path } = useAnalysis();
  const assessment = analysis.evaluation?.assessment;
  const query = api.useQuery("get", "/analyses/{analysis_id}/selection", { params: { path } });
  const { refetch } = query;
  const assessed = !!assessment;
  useEffect(() => void refetch({ cancelRefetch: false }), [assessed, refetch]);

  return (
    <Loaded query={query} height={480}>
      {({ report, figures }) => (
        <div className="masonry">
          {report?.warnings.map(({ column, message }) => (
            <Alert key={column} color="yellow" icon={<IconAlertTriangle />}>
              {message}
            </Alert>
          ))}
          <ChosenColumns report={report} />

          {report && figures.votes && (
            <Panel
              title="Who voted for what"
              description="A larger dot is a steadier vote. Under each expert is its share of the vote."
            >
              <Figure figure={figures.votes} name="Votes" />
              <ExpertTable experts={report.experts} />
            </Panel>
          )}
          {figures.preferences && (
            <Panel
              title="Preferences"
              description="The votes added up. Columns that tie at the cut are settled by their experts’ relevance scores (ERS)."
            >
              <Figure figure={figures.preferences} name="Preferences" />
            </Panel>
          )}
          {report && <EvaluationProgress />}
          {assessment && <HonestAccuracy assessment={assessment} figure={figures.comparison} />}
          {figures.accuracy_curve && (
            <Panel
              title="Accuracy as columns are added"
              description="Where the line flattens, more columns add little. These rows also ranked the columns, so read its shape and not its level."
            >
              <Figure figure={figures.accuracy_curve} name="Accuracy by columns" />
            </Panel>
          )}
          {figures.frequencies && assessment && (
            <Panel
              title="How steady the choice is"
              description={`How often each column was chosen in ${assessment.n_folds} repeats on other rows. Any two repeats share about ${percent(assessment.stability)} of their columns.`}
            >
              <Figure figure={figures.frequencies} name="Stability" />
            </Panel>
          )}
        </div>
      )}
    </Loaded>
  );
}
