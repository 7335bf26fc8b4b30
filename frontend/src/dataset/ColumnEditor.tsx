import {
  ActionIcon,
  Button,
  Group,
  Input,
  Modal,
  Stack,
  TagsInput,
  Text,
  TextInput,
} from "@mantine/core";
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

/** A column's missing markers, and the order of its categories or what separates its options. */
export function ColumnEditor({ column: { name, kind, ...column }, shown, onClose }: Props) {
  const [markers, setMarkers] = useState(column.markers);
  const [order, { reorder }] = useListState(kind === "ordered" ? (column.values ?? []) : []);
  const [separator, setSeparator] = useState(column.separator);
  const isMeasure = kind === "numeric" || kind === "date";

  function save() {
    shown.reread({
      markers: { [name]: markers },
      ...(separator !== column.separator && {
        lists: { [name]: separator },
        kinds: { [name]: separator ? "text" : "categorical" },
      }),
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
        {column.label && <Text size="sm">{column.label}</Text>}
        <TagsInput
          label="Values that mean missing"
          description={`Besides empty cells${isMeasure ? " and words such as n/a" : ""}.`}
          placeholder="Type a value and press Enter"
          splitChars={[]}
          data={isMeasure ? [] : (column.values ?? [])}
          value={markers}
          onChange={setMarkers}
        />
        {!isMeasure && kind !== "ordered" && (
          <TextInput
            label="Separator of multiple choices"
            description="If a cell may list several options, each gets a yes/no column."
            placeholder="Such as ;"
            value={separator}
            onChange={(event) => setSeparator(event.currentTarget.value)}
          />
        )}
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
