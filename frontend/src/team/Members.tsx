import { NativeSelect, TextInput } from "@mantine/core";

import { api, INLINE_ERROR } from "../api/client";
import type { MemberRead, ProjectRead } from "../api/schema";
import { useMe } from "../shell/session";
import { ConfirmButton, DialogButton } from "../ui/dialogs";
import { Form } from "../ui/Form";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Invite } from "./Invite";
import { ABOUT_ROLES, type Role, ROLES } from "./roles";
import { Who } from "./Who";

const MEMBER = "/projects/{project_id}/members/{user_id}";

export function Members({ project }: { project: ProjectRead }) {
  const me = useMe().data!;
  const [paging, setOffset] = usePaging(25);
  const members = api.useQuery("get", "/projects/{project_id}/members", {
    params: { path: { project_id: project.id }, query: paging },
  });
  const update = api.useMutation("patch", MEMBER);
  const remove = api.useMutation("delete", MEMBER);
  const manages = project.role === "owner";
  const paramsOf = ({ user }: MemberRead) => ({
    path: { project_id: project.id, user_id: user.id },
  });

  function role(member: MemberRead) {
    if (!manages || member.user.id === project.home_of) {
      return ROLES.find(({ value }) => value === member.role)!.label;
    }
    return (
      <NativeSelect
        aria-label={`Role of ${member.user.name}`}
        data={ROLES}
        value={member.role}
        onChange={({ currentTarget }) =>
          update.mutate({ params: paramsOf(member), body: { role: currentTarget.value as Role } })
        }
      />
    );
  }

  function removal(member: MemberRead) {
    const self = member.user.id === me.id;
    if (member.user.id === project.home_of || !(manages || self)) return null;
    return (
      <ConfirmButton
        label={self ? "Leave" : "Remove"}
        title={self ? `Leave “${project.name}”` : `Remove ${member.user.name}`}
        onConfirm={() => remove.mutate({ params: paramsOf(member) })}
      >
        {self ? "You" : "They"} will no longer see this project. Nothing in it is deleted.
      </ConfirmButton>
    );
  }

  return (
    <Panel
      title="Members"
      description={ABOUT_ROLES}
      actions={
        manages && (
          <>
            {me.is_admin && (
              <DialogButton look="secondary" label="Invite someone new">
                {() => <Invite projectId={project.id} />}
              </DialogButton>
            )}
            <DialogButton label="Add a member">
              {(close) => <AddMember projectId={project.id} close={close} />}
            </DialogButton>
          </>
        )
      }
    >
      <PagedTable
        query={members}
        onPage={setOffset}
        keyOf={({ user }) => user.id}
        columns={[
          { title: "Member", wraps: true, cell: ({ user }) => <Who person={user} /> },
          { title: "Role", width: 180, cell: role },
          { width: 140, cell: removal },
        ]}
      />
    </Panel>
  );
}

function AddMember({ projectId, close }: { projectId: string; close: () => void }) {
  const add = api.useMutation("post", "/projects/{project_id}/members", {
    ...INLINE_ERROR,
    onSuccess: close,
  });
  return (
    <Form
      mutation={add}
      submit="Add"
      failure="Not added"
      onSubmit={({ email, role }) =>
        add.mutate({
          params: { path: { project_id: projectId } },
          body: { email, role: role as Role },
        })
      }
    >
      <TextInput
        name="email"
        label="Email"
        description="Of someone who already has an account."
        inputMode="email"
        required
        data-autofocus
      />
      <NativeSelect name="role" label="Role" data={ROLES} defaultValue="editor" />
    </Form>
  );
}
