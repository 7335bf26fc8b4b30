import { Modal, Paper, Select, SimpleGrid, Stack, Switch, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";

import { api, KEEP_LAST, messageOf } from "../api/client";
import { Form } from "../ui/Form";
import { NumberField } from "../ui/NumberField";
import { Note } from "../ui/text";
import { DeliveryFields } from "./DeliveryFields";
import { inZone, type Plan, presetOf, PRESETS, type Subject } from "./plan";

const CUSTOM = "By a cron expression";
const ZONES = ["UTC", ...Intl.supportedValuesOf("timeZone")];

const percentOf = ({ tolerance }: Plan) => +(100 * tolerance).toFixed(2);

interface Props {
  title: string;
  action: string;
  initial: Plan;
  subject: Subject;
  mutation: { isPending: boolean; error: unknown };
  onSubmit: (plan: Plan) => void;
  onClose: () => void;
}

export function PlanDialog(props: Props) {
  const { title, action, initial, subject, mutation, onSubmit, onClose } = props;
  const [plan, setPlan] = useState(initial);
  const [choice, setChoice] = useState(presetOf(initial)?.label ?? CUSTOM);
  const [tolerance, setTolerance] = useState<number | string>(percentOf(initial));
  const [kept, setKept] = useState<number | string>(initial.keep_maps ?? "");
  const isTolerable = typeof tolerance === "number" && tolerance >= 0 && tolerance <= 100;
  const isCount = kept === "" || (Number.isInteger(kept) && Number(kept) >= 1);
  const change = (changes: Partial<Plan>) => setPlan({ ...plan, ...changes });
  const [cron] = useDebouncedValue(plan.cron, 200);
  const upcoming = api.useQuery(
    "get",
    "/cron",
    { params: { query: { cron: cron ?? "", timezone: plan.timezone } } },
    { enabled: cron !== null, ...KEEP_LAST },
  );

  function choose(label: string) {
    const preset = PRESETS.find((each) => each.label === label);
    setChoice(label);
    change({ cron: preset ? preset.cron : (plan.cron ?? "0 3 * * 1-5") });
  }

  return (
    <Modal opened onClose={onClose} title={title} size={860}>
      <Form
        mutation={mutation}
        submit={action}
        disabled={!isTolerable || !isCount || (plan.cron !== null && upcoming.isError)}
        onSubmit={() =>
          onSubmit({
            ...plan,
            tolerance:
              tolerance === percentOf(initial) ? initial.tolerance : Number(tolerance) / 100,
            keep_maps: kept === "" ? null : Number(kept),
          })
        }
      >
        <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xl" verticalSpacing="md">
          <Stack>
            <Select
              label="When"
              description={
                subject.refreshes && plan.cron !== null
                  ? "Each run first fetches the newest rows."
                  : "No map is trained if the data has not changed."
              }
              data={[...PRESETS.map(({ label }) => label), CUSTOM]}
              value={choice}
              onChange={(label) => choose(label!)}
            />
            {choice === CUSTOM && (
              <TextInput
                label="Cron expression"
                description="Minute, hour, day, month and weekday."
                styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
                value={plan.cron ?? ""}
                onChange={(event) => change({ cron: event.currentTarget.value })}
                error={upcoming.error && messageOf(upcoming.error)}
              />
            )}
            {plan.cron !== null && (
              <Select
                label="Time zone"
                searchable
                limit={Infinity}
                data={[...new Set([...ZONES, plan.timezone])]}
                value={plan.timezone}
                onChange={(timezone) => change({ timezone: timezone! })}
              />
            )}
            {plan.cron !== null && upcoming.data && (
              <Paper bg="var(--wash)" p="sm" radius="md">
                <Note fw={560} mb={2}>
                  Next runs
                </Note>
                {upcoming.data.times.slice(0, 3).map((time) => (
                  <Text key={time} size="sm">
                    {inZone(time, plan.timezone)}
                  </Text>
                ))}
              </Paper>
            )}
            <Switch
              label="Retrain the map"
              description="Off keeps the map as it is, and only scores the newest rows."
              checked={plan.retrain}
              onChange={(event) => change({ retrain: event.currentTarget.checked })}
            />
            {(plan.retrain || !isTolerable || !isCount) && (
              <>
                <NumberField
                  label="Tolerance"
                  description="A new map is refused if its error on new rows is this much higher."
                  rightSection="%"
                  error={!isTolerable && "Write a number from 0 to 100"}
                  value={tolerance}
                  onChange={setTolerance}
                />
                <NumberField
                  label="Earlier maps to keep"
                  description="Each run deletes older ones, unless someone edited them or scored a file with them. Leave it empty to keep all."
                  placeholder="All"
                  error={!isCount && "Write a whole number, 1 or more"}
                  value={kept}
                  onChange={setKept}
                />
                <Switch
                  label="Choose the columns again in each run"
                  description="The scoring address may then need other columns from one run to the next."
                  checked={plan.reselect}
                  onChange={(event) => change({ reselect: event.currentTarget.checked })}
                />
              </>
            )}
          </Stack>
          <DeliveryFields plan={plan} subject={subject} onChange={change} />
        </SimpleGrid>
      </Form>
    </Modal>
  );
}
