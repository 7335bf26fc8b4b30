import { Button, Grid, List, SimpleGrid, Stack, Text } from "@mantine/core";
import { upperFirst } from "@mantine/hooks";
import { useNavigate } from "react-router";

import { EvaluationProgress } from "../analysis/EvaluationProgress";
import { useAnalysis } from "../analysis/useAnalysis";
import { api, IMMUTABLE } from "../api/client";
import { useCanEdit } from "../shell/session";
import { Figure } from "../ui/Figure";
import { Panel } from "../ui/Panel";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { comparisonPath } from "./ComparisonPage";

export function MetricsTab() {
  const { analysis, path } = useAnalysis();
  const route = "/analyses/{analysis_id}/training-curve";
  const curve = api.useQuery("get", route, { params: { path } }, IMMUTABLE);
  return (
    <>
      <EvaluationProgress />
      <SimpleGrid cols={{ base: 1, sm: 3, lg: analysis.metrics.length }}>
        {analysis.metrics.map(({ key, label, text, detail, meaning }) => (
          <Panel key={key}>
            <Text size="sm" fw={560}>
              {label}
            </Text>
            <Text fz={30} fw={640} lts="-0.02em">
              {text}
            </Text>
            {detail && (
              <Text size="sm" mb={6}>
                {upperFirst(detail)}.
              </Text>
            )}
            <Note lh={1.5}>{meaning}</Note>
          </Panel>
        ))}
      </SimpleGrid>
      <Grid>
        <Grid.Col span={{ base: 12, md: 7 }}>
          <Panel
            title="Training curve"
            description="The error falls as the map grows and its neighbourhoods narrow."
          >
            <Loaded query={curve} height={320}>
              {(figure) => <Figure figure={figure} name="Training curve" />}
            </Loaded>
          </Panel>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 5 }}>
          <Stack>
            <CompareMethods />
            {analysis.notes.length > 0 && (
              <Panel title="Decided for you">
                <List size="sm" spacing={4}>
                  {analysis.notes.map((note) => (
                    <List.Item key={note}>{note}</List.Item>
                  ))}
                </List>
              </Panel>
            )}
          </Stack>
        </Grid.Col>
      </Grid>
    </>
  );
}

function CompareMethods() {
  const { analysis, path } = useAnalysis();
  const navigate = useNavigate();
  const compare = api.useMutation("post", "/analyses/{analysis_id}/compare-methods", {
    onSuccess: ({ items }) => navigate(comparisonPath(items.map(({ id }) => id))),
  });
  if (!useCanEdit(analysis.project_id)) return null;
  return (
    <Panel
      title="Does the way of measuring categories matter?"
      description="Train these columns by 1-of-k coding, DCUL, COFC and Profile at one size, and see the maps and their figures side by side."
    >
      <Button
        variant="default"
        loading={compare.isPending}
        onClick={() => compare.mutate({ params: { path } })}
      >
        Compare methods
      </Button>
    </Panel>
  );
}
