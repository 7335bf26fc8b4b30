import { Alert, SimpleGrid, Stack } from "@mantine/core";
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
  // The test on unseen rows adds figures when it ends.
  useEffect(() => void refetch({ cancelRefetch: false }), [assessed, refetch]);

  return (
    <Loaded query={query} height={480}>
      {({ report, figures }) => (
        <>
          {report?.warnings.map(({ column, message }) => (
            <Alert key={column} color="yellow" icon={<IconAlertTriangle />}>
              {message}
            </Alert>
          ))}
          <SimpleGrid cols={{ base: 1, md: 2 }}>
            <Stack>
              <ChosenColumns report={report} />
              <FigurePanel
                figure={figures.preferences}
                title="Preferences"
                description="The votes added up. Columns that tie at the cut are settled by their experts’ relevance scores (ERS)."
              />
              {assessment && (
                <FigurePanel
                  figure={figures.frequencies}
                  title="How steady the choice is"
                  description={`How often each column was chosen in ${assessment.n_folds} repeats on other rows. Any two repeats share about ${percent(assessment.stability)} of their columns.`}
                />
              )}
            </Stack>
            <Stack>
              {report && <EvaluationProgress />}
              {assessment && <HonestAccuracy assessment={assessment} figure={figures.comparison} />}
              {report && figures.votes && (
                <Panel
                  title="Who voted for what"
                  description="A larger dot is a steadier vote. Under each expert is its share of the vote."
                >
                  <Figure figure={figures.votes} name="Votes" />
                  <ExpertTable experts={report.experts} />
                </Panel>
              )}
              <FigurePanel
                figure={figures.accuracy_curve}
                title="Accuracy as columns are added"
                description="Where the line flattens, more columns add little. These rows also ranked the columns, so read its shape and not its level."
              />
            </Stack>
          </SimpleGrid>
        </>
      )}
    </Loaded>
  );
}

function FigurePanel({
  figure,
  ...heading
}: {
  figure: unknown;
  title: string;
  description: string;
}) {
  return (
    !!figure && (
      <Panel {...heading}>
        <Figure figure={figure} name={heading.title} />
      </Panel>
    )
  );
}
