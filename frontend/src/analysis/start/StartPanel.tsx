import "./start.css";

import { Alert, Button, Group, Select, SimpleGrid, Stack } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconAdjustmentsHorizontal, IconHexagons, IconScale } from "@tabler/icons-react";
import { useState } from "react";

import { api, fieldErrorsOf, IMMUTABLE, INLINE_ERROR, messageOf } from "../../api/client";
import type { AnalysisCreate } from "../../api/schema";
import { useColumns } from "../../dataset/useColumns";
import { NumberField } from "../../ui/NumberField";
import { Panel } from "../../ui/Panel";
import { Failure } from "../../ui/states";
import { LABELS, mappable, numeric } from "../options/fields";
import { OptionsDrawer } from "../options/OptionsDrawer";
import { useStart } from "../useAnalysis";
import { ColumnRoles } from "./ColumnRoles";
import { Goal } from "./Goal";

interface Props {
  datasetId: string;
  version: number;
  /** The target that the file declares. */
  target: string | null;
  /** Whether a change is being read, without which the map would be of the wrong table. */
  isChanging: boolean;
}

/** The few questions that most maps need. The drawer has every option. */
export function StartPanel({ datasetId, version, target: declared, isChanging }: Props) {
  const columns = useColumns(datasetId, version) ?? [];
  const params = { path: { dataset_id: datasetId }, query: { version } };
  const offers = api.useQuery("get", "/datasets/{dataset_id}/weights", { params }, IMMUTABLE);
  const offered = offers.data?.offered ?? [];
  const [goal, setGoal] = useState({ explains: !!declared, target: declared });
  const [described, setDescribed] = useState<ReadonlySet<string>>(new Set());
  const [count, setCount] = useState<number | string>("");
  const [pickedWeights, setWeights] = useState<string | null>(null);
  const [pickedKey, setKey] = useState<string | null>(null);
  const [tuning, { open, close }] = useDisclosure();
  const { start, isPending, error } = useStart("", INLINE_ERROR);

  // A column has one role. Drop a choice if its column took another role, or is no longer there.
  const { target } = goal;
  const weighable = numeric(columns).filter((name) => name !== target);
  const weights = weighable.find((name) => name === pickedWeights) ?? null;
  const keys = columns.map(({ name }) => name).filter((name) => ![target, weights].includes(name));
  const key = keys.find((name) => name === pickedKey) ?? null;
  const taken = [target, weights, key, ...offered];
  const free = mappable(columns).filter((name) => !taken.includes(name));
  const excluded = free.filter((name) => described.has(name));
  const offer = weights ? undefined : offered.find((name) => name !== target && name !== key);

  const request: AnalysisCreate = {
    dataset_id: datasetId,
    version,
    target,
    key,
    row_weights: weights,
    excluded,
    // Text is sent as it is, so that it is refused and not taken for an empty field.
    n_segments: count === "" ? null : (count as number),
  };
  const lacksTarget = goal.explains && !target;
  const lacksColumns = free.length > 0 && excluded.length === free.length;
  const optional = { searchable: true, clearable: true, nothingFoundMessage: "No such column" };
  return (
    <Panel title="Make a map">
      <Stack>
        <Goal columns={columns} {...goal} onChange={setGoal} />
        <ColumnRoles names={free} described={described} onChange={setDescribed} />
        <SimpleGrid cols={{ base: 1, sm: 3 }} verticalSpacing="xs">
          <NumberField
            label={LABELS.n_segments}
            placeholder="Suggest a number"
            inputMode="numeric"
            error={fieldErrorsOf(error).some(({ path }) => path[0] === "n_segments")}
            value={count}
            onChange={setCount}
          />
          <Select
            {...optional}
            label={LABELS.row_weights}
            placeholder="None: all rows count alike"
            clearButtonProps={{ "aria-label": "Use no weights" }}
            data={weighable}
            value={weights}
            onChange={setWeights}
          />
          <Select
            {...optional}
            label={LABELS.key}
            placeholder="Automatic, such as a customer number"
            clearButtonProps={{ "aria-label": "Use no key" }}
            data={keys}
            value={key}
            onChange={setKey}
          />
        </SimpleGrid>
        {offer && (
          <Alert icon={<IconScale />} color="gray" py="xs" role="note">
            <Group justify="space-between" gap="xs">
              “{offer}” looks like a survey weight, so it stays off the map.
              <Button size="compact-sm" variant="default" onClick={() => setWeights(offer)}>
                Use it as weights
              </Button>
            </Group>
          </Alert>
        )}
        {error && <Failure title="The map was not started" message={messageOf(error, LABELS)} />}
        <Group gap="sm">
          <Button
            leftSection={<IconHexagons size={18} />}
            loading={isPending}
            disabled={isChanging || lacksTarget || lacksColumns}
            onClick={() => start(request)}
          >
            Make the map
          </Button>
          <Button
            variant="subtle"
            color="gray"
            leftSection={<IconAdjustmentsHorizontal size={18} />}
            disabled={isChanging}
            onClick={open}
          >
            More options
          </Button>
        </Group>
      </Stack>
      {tuning && <OptionsDrawer request={request} keepsVersion onClose={close} />}
    </Panel>
  );
}
