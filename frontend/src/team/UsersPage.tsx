import { Badge, Button, Group, Stack, Switch, Text } from "@mantine/core";

import { api } from "../api/client";
import type { UserRead, UserUpdate } from "../api/schema";
import { useMe } from "../shell/session";
import { ConfirmButton, DialogButton } from "../ui/dialogs";
import { Page } from "../ui/Page";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Note } from "../ui/text";
import { Invite, SignInLink } from "./Invite";
import { Who } from "./Who";

export function UsersPage() {
  const me = useMe().data!;
  const [paging, setOffset] = usePaging(25);
  const users = api.useQuery("get", "/users", { params: { query: paging } });
  const update = api.useMutation("patch", "/users/{user_id}");
  const change = ({ id }: UserRead, body: UserUpdate) =>
    update.mutate({ params: { path: { user_id: id } }, body });

  function actions(user: UserRead) {
    if (user.id === me.id) return <Note>You</Note>;
    if (!user.is_active) {
      return (
        <Button
          variant="subtle"
          size="compact-sm"
          onClick={() => change(user, { is_active: true })}
        >
          Reactivate
        </Button>
      );
    }
    return (
      <Group gap={4} justify="end">
        <DialogButton
          look="row"
          label={user.has_password ? "Reset password" : "New link"}
          title={`A new link for ${user.name}`}
        >
          {() => <Reset user={user} />}
        </DialogButton>
        <ConfirmButton
          label="Deactivate"
          title={`Deactivate ${user.name}`}
          onConfirm={() => change(user, { is_active: false })}
        >
          They are signed out and their API tokens are revoked. Their work stays. A project that has
          no other owner passes to its editors or, if it has none, to you. Their personal project
          stays closed, unless they shared it.
        </ConfirmButton>
      </Group>
    );
  }

  return (
    <Page
      title="Users"
      subtitle="Everyone with an account. Admins manage accounts, but see only their own projects."
      actions={
        me.is_admin && <DialogButton label="Invite someone">{() => <Invite />}</DialogButton>
      }
    >
      <Panel py="sm">
        <PagedTable
          query={users}
          onPage={setOffset}
          keyOf={({ id }) => id}
          columns={[
            { title: "User", wraps: true, cell: (user) => <Who person={user} /> },
            { title: "Status", width: 180, cell: (user) => <Status user={user} /> },
            {
              title: "Admin",
              width: 100,
              cell: (user) =>
                user.id === me.id ? (
                  "Yes"
                ) : (
                  <Switch
                    aria-label={`${user.name} is an admin`}
                    checked={user.is_admin}
                    onChange={() => change(user, { is_admin: !user.is_admin })}
                  />
                ),
            },
            { width: 260, cell: actions },
          ]}
        />
      </Panel>
    </Page>
  );
}

function Status({ user }: { user: UserRead }) {
  if (!user.is_active) return <Badge color="red">Deactivated</Badge>;
  return user.has_password ? <Badge>Active</Badge> : <Badge color="gray">No password yet</Badge>;
}

function Reset({ user }: { user: UserRead }) {
  const reset = api.useMutation("post", "/users/{user_id}/reset");
  if (reset.data) return <SignInLink {...reset.data} />;
  return (
    <Stack align="end">
      <Text size="sm">
        This signs them out everywhere, and ends their password, their API tokens and any earlier
        link.
      </Text>
      <Button
        loading={reset.isPending}
        onClick={() => reset.mutate({ params: { path: { user_id: user.id } } })}
      >
        Make a link
      </Button>
    </Stack>
  );
}
