import { Checkbox, Group, NativeSelect, TextInput } from "@mantine/core";
import { useState } from "react";

import { api, INLINE_ERROR } from "../api/client";
import type { UserLink } from "../api/schema";
import { useProject } from "../shell/session";
import { Secret } from "../ui/dialogs";
import { Form } from "../ui/Form";
import { type Role, ROLES } from "./roles";

/** Make an account for someone, who may join one of the admin's projects at once. */
export function Invite({ projectId = "" }: { projectId?: string }) {
  const owned = useProject().projects.filter(({ role }) => role === "owner");
  const [joins, setJoins] = useState(projectId);
  const invite = api.useMutation("post", "/users", INLINE_ERROR);
  if (invite.data) return <SignInLink {...invite.data} />;
  return (
    <Form
      mutation={invite}
      submit="Make a link"
      failure="Not invited"
      onSubmit={({ name, email, role = "editor", admin }) =>
        invite.mutate({
          body: { name, email, project_id: joins || null, role: role as Role, is_admin: !!admin },
        })
      }
    >
      <TextInput name="name" label="Name" required data-autofocus />
      <TextInput name="email" label="Email" inputMode="email" required />
      <Group grow>
        <NativeSelect
          label="Project"
          value={joins}
          onChange={(event) => setJoins(event.currentTarget.value)}
          data={[
            { value: "", label: "None" },
            ...owned.map(({ id, name }) => ({ value: id, label: name })),
          ]}
        />
        <NativeSelect
          name="role"
          label="Role"
          data={ROLES}
          defaultValue="editor"
          disabled={!joins}
        />
      </Group>
      <Checkbox name="admin" label="Admin" description="May invite people and manage accounts." />
    </Form>
  );
}

export function SignInLink({ user, link }: UserLink) {
  const local = ["127.0.0.1", "localhost"].includes(new URL(link).hostname);
  return (
    <Secret label="Sign-in link" value={link}>
      Send this to {user.name} yourself. It signs them in once, to choose a password.
      {local && " It works only on this computer, until Mixatlas is deployed for a team."}
    </Secret>
  );
}
