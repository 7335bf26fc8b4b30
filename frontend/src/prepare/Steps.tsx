import { Button, CloseButton, Group, Text } from "@mantine/core";
import { IconColumnInsertRight, IconFilter, IconMathFunction, IconSum } from "@tabler/icons-react";

import type { DatasetRead, ScriptRead, StepColumn } from "../api/schema";
import { Panel } from "../ui/Panel";
import { Note } from "../ui/text";
import { ComputeFields } from "./ComputeFields";
import { aliasFor, changedAt, type Draft, type Step, without } from "./draft";
import { namesOf } from "./fields";
import { FilterFields } from "./FilterFields";
import { JoinFields } from "./JoinFields";
import { RollUpFields } from "./RollUpFields";

const KINDS = {
  roll_up: {
    label: "Roll up",
    icon: IconSum,
    blank: (columns: StepColumn[]): Step => ({
      kind: "roll_up",
      key: "",
      date: namesOf(columns, ["date"]).at(0),
      measures: [{ what: "count" }],
    }),
  },
  join: {
    label: "Add columns",
    icon: IconColumnInsertRight,
    blank: (): Step => ({ kind: "join", input: "", key: "" }),
  },
  filter: {
    label: "Filter rows",
    icon: IconFilter,
    blank: (): Step => ({ kind: "filter", conditions: [{ column: "", test: "is" }] }),
  },
  compute: {
    label: "Compute",
    icon: IconMathFunction,
    blank: (): Step => ({ kind: "compute", name: "", column: "", operation: "multiply" }),
  },
};

interface Props {
  draft: Draft;
  script: ScriptRead;
  /** The datasets whose columns can be added. */
  datasets: DatasetRead[];
  onChange: (draft: Draft) => void;
}

/** A form for each step, and the buttons that add one. */
export function Steps({ draft, script, datasets, onChange }: Props) {
  const { inputs, steps } = draft;
  const setSteps = (steps: Step[]) => onChange({ ...draft, steps });
  const next = script.columns.at(steps.length);

  function fields(step: Step, at: number, columns: StepColumn[]) {
    const props = { columns, onChange: (to: object) => setSteps(changedAt(steps, at, to)) };
    if ("measures" in step) return <RollUpFields {...props} step={step} />;
    if ("conditions" in step) return <FilterFields {...props} step={step} />;
    if ("operation" in step) return <ComputeFields {...props} step={step} />;

    function pick(dataset: DatasetRead) {
      const others = Object.keys(inputs).slice(1);
      const input =
        others.find((alias) => inputs[alias] === dataset.id) ?? aliasFor(dataset, inputs);
      const join = steps.with(at, { kind: "join", input, key: "" });
      onChange({ ...draft, inputs: { ...inputs, [input]: dataset.id }, steps: join });
    }

    const other = datasets.find(({ id }) => id === inputs[step.input]);
    return <JoinFields {...props} {...{ step, datasets, other }} onPick={pick} />;
  }

  return (
    <>
      {steps.map((step, at) => {
        const title = `${at + 1}. ${KINDS[step.kind!].label}`;
        const columns = script.columns.at(at);
        return (
          <Panel
            key={at}
            p="md"
            title={title}
            aria-label={title}
            actions={
              <CloseButton
                size="sm"
                aria-label={`Remove step ${at + 1}`}
                onClick={() => setSteps(without(steps, at))}
              />
            }
          >
            {columns ? fields(step, at, columns) : <Note>It waits for the steps above.</Note>}
            {script.fault?.step === at + 1 && (
              <Text role="alert" size="sm" c="var(--mantine-color-error)" mt="sm">
                {script.fault.message}
              </Text>
            )}
          </Panel>
        );
      })}
      <Group gap="xs" role="group" aria-label="Add a step">
        {Object.values(KINDS).map(({ label, icon: Icon, blank }) => (
          <Button
            key={label}
            variant="default"
            flex="1 0 auto"
            leftSection={<Icon size={16} />}
            disabled={!next}
            onClick={() => setSteps([...steps, blank(next!)])}
          >
            {label}
          </Button>
        ))}
      </Group>
    </>
  );
}
