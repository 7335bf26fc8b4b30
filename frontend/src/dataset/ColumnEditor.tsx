import { ActionIcon, Button, Group, Input, Modal, Stack, TagsInput, Text } from "@mantine/core";
import { useListState } from "@mantine/hooks";
import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";
import { useState } from "react";

import type { ColumnRead } from "../api/schema";
import type { Shown } from "./useShown";

interface Props {
  column: ColumnRead;
  shown: Shown;
  onClose: () => void;
}

/** A column's missing markers and, if it is ordered, the order of its categories. */
export function ColumnEditor({ column: { name, kind, ...column }, shown, onClose }: Props) {
  const [markers, setMarkers] = useState(column.markers);
  const [order, { reorder }] = useListState(kind === "ordered" ? (column.values ?? []) : []);
  const isMeasure = kind === "numeric" || kind === "date";

  function save() {
    shown.reread({
      markers: { [name]: markers },
      ...(order.length && {
        orders: { [name]: order.filter((value) => !markers.includes(value)) },
      }),
    });
    onClose();
  }

  const move = (from: number, to: number, Icon: typeof IconArrowUp, where: string) => (
    <ActionIcon
      variant="subtle"
      color="gray"
      aria-label={`Move ${order[from]} ${where}`}
      disabled={to < 0 || to >= order.length}
      onClick={() => reorder({ from, to })}
    >
      <Icon size={16} />
    </ActionIcon>
  );

  return (
    <Modal opened onClose={onClose} title={name}>
      <Stack>
        <TagsInput
          label="Values that mean missing"
          description={`Besides empty cells${isMeasure ? " and words such as n/a" : ""}.`}
          placeholder="Type a value and press Enter"
          splitChars={[]}
          data={isMeasure ? [] : (column.values ?? [])}
          value={markers}
          onChange={setMarkers}
        />
        {order.length > 0 && (
          <Input.Wrapper label="Order" labelElement="div" description="From lowest to highest.">
            <ol className="order">
              {order.map((value, at) => (
                <li key={value}>
                  <Text size="sm" flex={1} truncate>
                    {value}
                  </Text>
                  {move(at, at - 1, IconArrowUp, "up")}
                  {move(at, at + 1, IconArrowDown, "down")}
                </li>
              ))}
            </ol>
          </Input.Wrapper>
        )}
        <Group justify="end">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button disabled={shown.isBusy} onClick={save}>
            Apply
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
