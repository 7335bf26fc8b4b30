import { Checkbox, ScrollArea, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";

import { api, INLINE_ERROR } from "../api/client";
import type { ConnectionRead, GrantRead } from "../api/schema";
import { useProject } from "../shell/session";
import { Form } from "../ui/Form";
import { SearchInput } from "../ui/SearchInput";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { fieldsOf } from "./address";
import { UrlFields, urlOf } from "./UrlFields";

export type OnSaved = (saved: ConnectionRead) => void;

export function AddConnection({ onDone }: { onDone: OnSaved }) {
  const { project } = useProject();
  const add = api.useMutation("post", "/connections", { ...INLINE_ERROR, onSuccess: onDone });
  const query = project.role === "viewer" ? {} : { project_id: project.id };
  return (
    <Form
      mutation={add}
      submit="Add"
      failure="Not added"
      onSubmit={({ name, ...fields }) =>
        add.mutate({ params: { query }, body: { name, url: urlOf(fields) } })
      }
    >
      <TextInput name="name" label="Name" required data-autofocus />
      <UrlFields />
      <Note>
        The secret is stored encrypted, and never shown again. At first only{" "}
        {query.project_id ? `“${project.name}”` : "your own project"} may use the connection.
      </Note>
    </Form>
  );
}

export function EditConnection(props: { connection: ConnectionRead; onDone: OnSaved }) {
  const { id, name, address, revision } = props.connection;
  const [isMoving, setMoving] = useState(false);
  const save = api.useMutation("patch", "/connections/{connection_id}", {
    ...INLINE_ERROR,
    onSuccess: props.onDone,
  });
  return (
    <Form
      mutation={save}
      submit="Save"
      onSubmit={({ name, ...fields }) =>
        save.mutate({
          params: { path: { connection_id: id } },
          body: { name, revision, url: isMoving ? urlOf(fields) : null },
        })
      }
    >
      <TextInput name="name" label="Name" defaultValue={name} required data-autofocus />
      <Checkbox
        label="Change the address or the secret"
        description={address}
        checked={isMoving}
        onChange={(event) => setMoving(event.currentTarget.checked)}
      />
      {isMoving && (
        <>
          <UrlFields known={fieldsOf(props.connection)} />
          <Note>The earlier secret and options are not kept: give them again.</Note>
        </>
      )}
    </Form>
  );
}

const GRANT = "/connections/{connection_id}/grants/{project_id}";

export function Grants({ connection }: { connection: ConnectionRead }) {
  const path = { connection_id: connection.id };
  const [search, setSearch] = useState("");
  const grants = api.useQuery("get", "/connections/{connection_id}/grants", {
    params: { path, query: { limit: 1000 } },
  });
  const [grant, revoke] = [api.useMutation("put", GRANT), api.useMutation("delete", GRANT)];
  const fits = ({ name, home_of }: GrantRead) =>
    `${name} ${home_of ?? ""}`.toLowerCase().includes(search.toLowerCase());
  return (
    <Stack>
      <Text size="sm">
        {connection.kind === "notice"
          ? "A project’s editors can have their schedules send notices here."
          : "A project’s editors can read all that this connection can, and have schedules make tables or objects there. If you take it away, they keep the rows that they have fetched."}
      </Text>
      <SearchInput name="Find a project" w="100%" onSearch={setSearch} />
      <Loaded query={grants}>
        {({ items }) => (
          <ScrollArea.Autosize mah={360}>
            <Stack gap="sm" p={4}>
              {items.filter(fits).map(({ project_id, name, home_of, granted }) => (
                <Checkbox
                  key={project_id}
                  label={name}
                  description={home_of}
                  checked={granted}
                  onChange={() =>
                    (granted ? revoke : grant).mutate({ params: { path: { ...path, project_id } } })
                  }
                />
              ))}
            </Stack>
          </ScrollArea.Autosize>
        )}
      </Loaded>
    </Stack>
  );
}
