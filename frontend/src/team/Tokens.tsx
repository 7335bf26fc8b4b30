import { Code, NativeSelect, TextInput } from "@mantine/core";
import { IconKey } from "@tabler/icons-react";

import { api, INLINE_ERROR } from "../api/client";
import { ConfirmButton, DialogButton, Secret } from "../ui/dialogs";
import { Form } from "../ui/Form";
import { when } from "../ui/format";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty } from "../ui/states";

const LIFETIMES = [
  { value: "30", label: "After 30 days" },
  { value: "365", label: "After a year" },
  { value: "", label: "Never" },
];

export function Tokens() {
  const [paging, setOffset] = usePaging(25);
  const tokens = api.useQuery("get", "/tokens", {
    params: { query: paging },
  });
  const revoke = api.useMutation("delete", "/tokens/{token_id}");
  return (
    <Panel
      title="API tokens"
      description="A script with one of these may do all that you may."
      actions={<DialogButton label="New token">{() => <NewToken />}</DialogButton>}
    >
      <PagedTable
        query={tokens}
        onPage={setOffset}
        keyOf={({ id }) => id}
        empty={<Empty icon={IconKey} title="No tokens" />}
        columns={[
          { title: "Name", wraps: true, cell: ({ name }) => name },
          { title: "Made", cell: ({ created_at }) => when(created_at) },
          { title: "Last used", cell: ({ last_used_at: at }) => (at ? when(at) : "Never") },
          { title: "Expires", cell: ({ expires_at: at }) => (at ? when(at) : "Never") },
          {
            width: 100,
            cell: ({ id, name }) => (
              <ConfirmButton
                label="Revoke"
                title={`Revoke “${name}”`}
                onConfirm={() => revoke.mutate({ params: { path: { token_id: id } } })}
              >
                Whatever uses this token stops working at once.
              </ConfirmButton>
            ),
          },
        ]}
      />
    </Panel>
  );
}

function NewToken() {
  const create = api.useMutation("post", "/tokens", INLINE_ERROR);
  if (create.data) {
    return (
      <Secret label="Token" value={create.data.token}>
        Copy it now: it is not shown again. Send it as <Code>Authorization: Bearer TOKEN</Code>.
      </Secret>
    );
  }
  return (
    <Form
      mutation={create}
      submit="Make token"
      onSubmit={({ name, days }) => create.mutate({ body: { name, days: Number(days) || null } })}
    >
      <TextInput name="name" label="Name" placeholder="What will use it" required data-autofocus />
      <NativeSelect name="days" label="Expires" data={LIFETIMES} defaultValue="365" />
    </Form>
  );
}
