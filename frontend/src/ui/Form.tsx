import { Button, Group, Stack } from "@mantine/core";
import type { ReactNode } from "react";

import { messageOf } from "../api/client";
import { Failure } from "./states";

interface Props {
  /** The write that the form starts. Give its error if it is made with `INLINE_ERROR`. */
  mutation: { isPending: boolean; error?: unknown };
  /** Gets the fields by their `name`. */
  onSubmit: (fields: Record<string, string>) => void;
  submit: string;
  failure?: string;
  disabled?: boolean;
  /** Makes the button as wide as the form. */
  wide?: boolean;
  children: ReactNode;
}

export function Form({ mutation, onSubmit, submit, failure, disabled, wide, children }: Props) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      <Stack>
        {children}
        {!!mutation.error && (
          <Failure title={failure ?? "Not saved"} message={messageOf(mutation.error)} />
        )}
        <Group justify="end" grow={wide}>
          <Button type="submit" loading={mutation.isPending} disabled={disabled}>
            {submit}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}
