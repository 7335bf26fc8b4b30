import { Anchor, Badge, Box, Button, Checkbox, Group, Select, Stack } from "@mantine/core";
import { useState } from "react";

import { mappable } from "../analysis/options/fields";
import { requestWithColumns, useAnalysis, useStart } from "../analysis/useAnalysis";
import type { SelectionReport } from "../api/schema";
import { useColumns } from "../dataset/useColumns";
import { useCanEdit } from "../shell/session";
import { count, percent } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Note } from "../ui/text";

/** The columns on the map. Ticking others, or swapping in a substitute, makes a new map. */
export function ChosenColumns({ report }: { report: SelectionReport | null }) {
  const { analysis } = useAnalysis();
  const canEdit = useCanEdit(analysis.project_id);
  const all = mappable(useColumns(analysis.dataset_id, analysis.version));
  const { start, isPending } = useStart();
  const original = report?.columns ?? analysis.columns;
  const [ticked, setTicked] = useState(original);
  const listed = [...new Set([...original, ...ticked])];
  const changed = ticked.length !== original.length || listed.length !== original.length;
  const origin = Object.keys(analysis.request).length ? "given" : "kept from the earlier map";
  const swap = (out: string, into: string) =>
    setTicked([...new Set([...ticked.filter((name) => name !== out), into])]);

  return (
    <Panel
      title={`${count(original.length, "column")} on the map`}
      description={report?.summary ?? `These columns were ${origin}, so the experts did not vote.`}
    >
      <Checkbox.Group value={ticked} onChange={setTicked} aria-label="Columns on the map">
        <Stack gap="sm">
          {listed.map((name) => {
            const voted = report?.pool.find((column) => column.name === name);
            return (
              <Box key={name}>
                <Group gap="xs" wrap="nowrap" justify="space-between">
                  <Checkbox value={name} label={name} readOnly={!canEdit} />
                  {voted?.pinned && <Badge flex="none">Pinned</Badge>}
                  {!original.includes(name) && <Badge flex="none">Added</Badge>}
                </Group>
                {!!voted?.substitutes.length && (
                  <Note ml={32}>
                    Close to{" "}
                    {voted.substitutes.map((other, index) => (
                      <span key={other.name}>
                        {index > 0 && ", "}
                        <Anchor
                          component="button"
                          inherit
                          underline="always"
                          title="Use this column instead"
                          disabled={!canEdit}
                          onClick={() => swap(name, other.name)}
                        >
                          {other.name}
                        </Anchor>{" "}
                        ({percent(other.similarity)})
                      </span>
                    ))}
                  </Note>
                )}
              </Box>
            );
          })}
        </Stack>
      </Checkbox.Group>
      {canEdit && (
        <Group mt="lg" gap="xs">
          <Select
            aria-label="Add a column"
            placeholder="Add a column"
            searchable
            flex={1}
            miw={160}
            data={all.filter((name) => name !== analysis.target && !listed.includes(name))}
            value={null}
            onChange={(name) => setTicked([...ticked, name!])}
          />
          <Button
            disabled={!changed || !ticked.length}
            loading={isPending}
            onClick={() =>
              start({
                ...requestWithColumns(analysis, ticked),
                name: `Map of ${count(ticked.length, "column")}`,
              })
            }
          >
            Map this set
          </Button>
        </Group>
      )}
    </Panel>
  );
}
