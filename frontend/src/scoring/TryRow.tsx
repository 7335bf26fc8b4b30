import {
  Anchor,
  Autocomplete,
  Box,
  Group,
  Paper,
  Progress,
  SimpleGrid,
  Stack,
  Text,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link } from "react-router";

import { useAnalysis } from "../analysis/useAnalysis";
import { api, KEEP_LAST, messageOf } from "../api/client";
import type { ScoreColumn, ScoredRow } from "../api/schema";
import { SegmentName } from "../segments/SegmentName";
import { number, percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Failure, Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { type Cells, scoreRequest } from "./useSampleRow";

const MAX_CLASSES = 5;

interface Props {
  columns: ScoreColumn[];
  row: Cells;
  onChange: (row: Cells) => void;
}

export function TryRow({ columns, row, onChange }: Props) {
  const { path } = useAnalysis();
  const [settled] = useDebouncedValue(row, 200);
  const scored = api.useQuery(
    "post",
    "/analyses/{analysis_id}/score",
    { params: { path }, body: scoreRequest(columns, settled) },
    KEEP_LAST,
  );
  const optional = columns.filter(({ required }) => !required);
  const { unseen = {}, n_absent: nAbsent = 0 } = scored.data?.rows[0] ?? {};
  const fields = (some: ScoreColumn[]) => (
    <SimpleGrid cols={{ base: 2, sm: 3, xl: 4 }} spacing="sm" verticalSpacing="xs" mt="md">
      {some.map(({ column, values }) => (
        <Autocomplete
          key={column}
          label={column}
          labelProps={{ title: column, className: "one-line" }}
          placeholder="Unknown"
          data={values}
          // A value that is already whole should not hide the other choices.
          filter={values.includes(row[column] ?? "") ? ({ options }) => options : undefined}
          value={row[column] ?? ""}
          onChange={(value) => onChange({ ...row, [column]: value || null })}
          error={Object.hasOwn(unseen, column) && "Never seen in training"}
        />
      ))}
    </SimpleGrid>
  );
  return (
    <Panel
      title="Try a row"
      description="This is the table’s first row. Change a value and see where the row lands."
    >
      {scored.isError ? (
        <Failure title="This row cannot be scored" message={messageOf(scored.error)} />
      ) : (
        <Loaded query={scored} height={116}>
          {({ rows: [result] }) => <Result result={result} />}
        </Loaded>
      )}
      {fields(columns.filter(({ required }) => required))}
      {optional.length > 0 && (
        <>
          <Text size="sm" fw={620} mt="lg">
            Optional columns
          </Text>
          <Note>
            These are off the map, and a request may leave them out.
            {nAbsent > 0 && ` This one leaves out ${number(nAbsent)} more, which count as unknown.`}
          </Note>
          {fields(optional)}
        </>
      )}
    </Panel>
  );
}

function Result({ result }: { result: ScoredRow }) {
  const { analysis, path } = useAnalysis();
  const { data } = api.useQuery("get", "/analyses/{analysis_id}/segments", { params: { path } });
  const colour = data?.segments.find(({ id }) => id === result.segment)?.colour;
  const shares = Object.entries(result.shares).sort(([, a], [, b]) => b - a);
  const isPredicted = shares.length > 0 || result.tree_class !== null;
  const treeLabel = analysis.positive ?? result.tree_class ?? "";
  return (
    <Paper bg="var(--wash)" p="md" radius="md" role="status" aria-label="Score">
      <SimpleGrid cols={{ base: 1, sm: isPredicted ? 3 : 2 }} spacing="lg">
        <Stack gap={4}>
          <Caption>Segment</Caption>
          <SegmentName
            segment={{ id: result.segment, name: result.segment_name, colour }}
            fw={620}
            size="md"
          />
          {result.confidence !== null && <Note>Confidence {percent(result.confidence)}</Note>}
          <Anchor component={Link} to={`/analyses/${analysis.id}?units=${result.unit}`} size="xs">
            See unit {result.unit} on the map
          </Anchor>
        </Stack>
        <Stack gap={4}>
          <Caption>Anomaly</Caption>
          <Text fw={620}>{result.anomaly.toFixed(3)}</Text>
          <Note>{percent(result.anomaly)} of the training rows are less unusual.</Note>
        </Stack>
        {isPredicted && (
          <Stack gap={4}>
            <Caption>Predicted {analysis.target}</Caption>
            {result.expected !== null && <Text fw={620}>about {number(result.expected)}</Text>}
            {shares.slice(0, MAX_CLASSES).map(([label, share]) => (
              <Box key={label}>
                <Group justify="space-between" wrap="nowrap">
                  <Text size="sm" truncate title={label}>
                    {label}
                  </Text>
                  <Text size="sm" fw={620} flex="none">
                    {percent(share)}
                  </Text>
                </Group>
                <Progress value={100 * share} size="xs" aria-label={label} />
              </Box>
            ))}
            {result.tree_class !== null && (
              <Text size="sm" mt={4}>
                The tree says <b>{result.tree_class}</b>. Its chance of “{treeLabel}” is{" "}
                {percent(result.tree_shares[treeLabel])}.
              </Text>
            )}
          </Stack>
        )}
      </SimpleGrid>
      {result.reasons.length > 0 && (
        <Stack gap={4} mt="sm">
          <Caption>Main reasons for this prediction</Caption>
          {result.reasons.map(({ column, text, effect }) => (
            <Group key={column} justify="space-between" wrap="nowrap">
              <Text size="sm" lineClamp={3} title={text}>
                {text}
              </Text>
              <Progress
                value={100 * Math.abs(effect / result.reasons[0].effect)}
                color={effect > 0 ? "orange" : "gray"}
                w={{ base: 56, sm: 120 }}
                flex="none"
                size="sm"
                aria-label={`Weight of ${column}`}
              />
            </Group>
          ))}
        </Stack>
      )}
    </Paper>
  );
}

const Caption = (props: { children: ReactNode }) => <Note fw={560} truncate {...props} />;
