import { Button, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";

import { Copy } from "./buttons";

interface DialogProps {
  label: string;
  title?: string;
  look?: "primary" | "secondary" | "row";
  children: (close: () => void) => ReactNode;
}

const LOOKS = {
  primary: {},
  secondary: { variant: "default" },
  row: { variant: "subtle", color: "gray", size: "compact-sm" },
};

/** A button that opens a dialog, whose content starts afresh each time. */
export function DialogButton({ label, title, look = "primary", children }: DialogProps) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button {...LOOKS[look]} onClick={open}>
        {label}
      </Button>
      <Modal opened={opened} onClose={close} title={title ?? label}>
        {children(close)}
      </Modal>
    </>
  );
}

interface ConfirmProps {
  label: string;
  onConfirm: () => void;
  /** What will happen. */
  children: ReactNode;
}

/** The content of a dialog that asks before something that cannot be taken back. */
export function Confirm(props: ConfirmProps & { onCancel: () => void; pending?: boolean }) {
  return (
    <Stack>
      <Text size="sm">{props.children}</Text>
      <Group justify="end" gap="xs">
        <Button variant="default" onClick={props.onCancel}>
          Cancel
        </Button>
        <Button color="red.9" loading={props.pending} onClick={props.onConfirm}>
          {props.label}
        </Button>
      </Group>
    </Stack>
  );
}

/** A table row's button that asks first. */
export function ConfirmButton({
  label,
  title,
  onConfirm,
  children,
}: ConfirmProps & { title: string }) {
  return (
    <DialogButton look="row" label={label} title={title}>
      {(close) => (
        <Confirm
          label={label}
          onCancel={close}
          onConfirm={() => {
            onConfirm();
            close();
          }}
        >
          {children}
        </Confirm>
      )}
    </DialogButton>
  );
}

/** A token or link, which the server gives out only once. */
export function Secret(props: { label: string; value: string; children: ReactNode }) {
  return (
    <Stack>
      <Text size="sm">{props.children}</Text>
      <Group gap="xs" align="end" wrap="nowrap">
        <TextInput
          label={props.label}
          value={props.value}
          readOnly
          autoFocus
          flex={1}
          onFocus={(event) => event.currentTarget.select()}
        />
        <Copy text={props.value} />
      </Group>
    </Stack>
  );
}
