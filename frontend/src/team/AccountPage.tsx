import { SimpleGrid, TextInput } from "@mantine/core";
import { notifications } from "@mantine/notifications";

import { api, INLINE_ERROR } from "../api/client";
import { useMe } from "../shell/session";
import { Form } from "../ui/Form";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { PasswordForm } from "./PasswordForm";
import { Tokens } from "./Tokens";

export function AccountPage() {
  const me = useMe().data!;
  const save = api.useMutation("patch", "/me", {
    ...INLINE_ERROR,
    onSuccess: () => notifications.show({ message: "Your profile is saved." }),
  });
  return (
    <Page title="Your account">
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Panel title="Profile" description="How your colleagues see you, and how you sign in.">
          <Form
            mutation={save}
            submit="Save"
            onSubmit={({ name, email }) => save.mutate({ body: { name, email } })}
          >
            <TextInput name="name" label="Name" defaultValue={me.name} />
            <TextInput name="email" label="Email" defaultValue={me.email} />
          </Form>
        </Panel>
        <Panel
          title="Password"
          description={
            me.has_password
              ? "Changing it signs out your other browsers."
              : "You have none, so you need a new link each time that you sign in."
          }
        >
          <PasswordForm
            me={me}
            onDone={() => notifications.show({ message: "Your password is saved." })}
          />
        </Panel>
      </SimpleGrid>
      <Tokens />
    </Page>
  );
}
