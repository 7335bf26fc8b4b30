import { PasswordInput } from "@mantine/core";

import { api, INLINE_ERROR } from "../api/client";
import type { UserRead } from "../api/schema";
import { Form } from "../ui/Form";

export function PasswordForm({ me, onDone }: { me: UserRead; onDone: () => void }) {
  const save = api.useMutation("put", "/me/password", { ...INLINE_ERROR, onSuccess: onDone });
  return (
    <Form
      key={save.isSuccess ? save.submittedAt : undefined} // Empties the fields.
      mutation={save}
      submit={me.has_password ? "Change password" : "Set password"}
      onSubmit={({ password, current_password = "" }) =>
        save.mutate({ body: { password, current_password } })
      }
    >
      {/* Password managers file the password under this name. */}
      <input hidden readOnly autoComplete="username" value={me.email} />
      {me.has_password && (
        <PasswordInput
          name="current_password"
          label="Current password"
          description="If you have forgotten it, ask an admin for a reset."
          autoComplete="current-password"
        />
      )}
      <PasswordInput
        name="password"
        label="New password"
        description="At least 10 characters."
        autoComplete="new-password"
        minLength={10}
      />
    </Form>
  );
}
