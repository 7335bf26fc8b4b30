import { Button, CopyButton, Group, Modal, Stack, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";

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
  title: string;
  onConfirm: () => void;
  /** What will happen. */
  children: ReactNode;
}

/** A table row's button for something that cannot be taken back. */
export function ConfirmButton({ label, title, onConfirm, children }: ConfirmProps) {
  return (
    <DialogButton look="row" label={label} title={title}>
      {(close) => (
        <Stack>
          <Text size="sm">{children}</Text>
          <Group justify="end" gap="xs">
            <Button variant="default" onClick={close}>
              Not now
            </Button>
            <Button
              color="red.9"
              onClick={() => {
                onConfirm();
                close();
              }}
            >
              {label}
            </Button>
          </Group>
        </Stack>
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
        <CopyButton value={props.value}>
          {({ copied, copy }) => <Button onClick={copy}>{copied ? "Copied" : "Copy"}</Button>}
        </CopyButton>
      </Group>
    </Stack>
  );
}
