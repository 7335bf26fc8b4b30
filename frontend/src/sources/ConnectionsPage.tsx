import { Box, Button, Divider, Group, Stack, Text } from "@mantine/core";
import { IconDatabase } from "@tabler/icons-react";
import { Fragment, useEffect, useEffectEvent, useState } from "react";

import { api } from "../api/client";
import type { ConnectionRead } from "../api/schema";
import { useMe } from "../shell/session";
import { ConfirmButton, DialogButton } from "../ui/dialogs";
import { Page } from "../ui/Page";
import { Pager, usePaging } from "../ui/Pager";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { AddConnection, EditConnection, Grants, type OnSaved } from "./ConnectionForms";
import { KINDS } from "./kinds";
import { useTest } from "./useTest";

export const AddConnectionButton = ({ onSaved }: { onSaved?: OnSaved }) => (
  <DialogButton label="Add a connection">
    {(close) => <AddConnection onDone={closing(close, onSaved)} />}
  </DialogButton>
);

const closing = (close: () => void, onSaved?: OnSaved) => (saved: ConnectionRead) => {
  close();
  onSaved?.(saved);
};

const keyOf = ({ id, revision }: ConnectionRead) => `${id} ${revision}`;

export function ConnectionsPage() {
  const isAdmin = useMe().data!.is_admin;
  const [paging, setOffset] = usePaging(25);
  const connections = api.useQuery("get", "/connections", { params: { query: paging } });
  const [savedKey, setSavedKey] = useState<string>();
  const onSaved: OnSaved = (saved) => setSavedKey(keyOf(saved));
  return (
    <Page
      title="Connections"
      subtitle="The other hosts that Mixatlas may reach. Admins add them, and grant them to projects."
      actions={isAdmin && <AddConnectionButton onSaved={onSaved} />}
    >
      <Panel>
        <Loaded query={connections}>
          {(page) => (
            <Stack gap="sm">
              {!page.total && (
                <Empty icon={IconDatabase} title="No connections yet">
                  With one, a dataset can come straight from a database or an object store.
                </Empty>
              )}
              {page.items.map((connection, position) => (
                <Fragment key={keyOf(connection)}>
                  {position > 0 && <Divider />}
                  <Row
                    {...{ connection, isAdmin, onSaved }}
                    isJustSaved={keyOf(connection) === savedKey}
                  />
                </Fragment>
              ))}
              <Pager page={page} onChange={setOffset} />
            </Stack>
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}

function Row(props: {
  connection: ConnectionRead;
  isAdmin: boolean;
  isJustSaved: boolean;
  onSaved: OnSaved;
}) {
  const { connection, isAdmin, isJustSaved, onSaved } = props;
  const { id, name, kind, address } = connection;
  const test = useTest(id);
  const runTest = useEffectEvent(test.run);
  useEffect(() => {
    // A typing mistake shows at once. Testing a channel would send people a notice.
    if (isJustSaved && kind !== "notice") runTest();
  }, [isJustSaved, kind]);
  const remove = api.useMutation("delete", "/connections/{connection_id}");
  return (
    <Stack role="group" aria-label={name} gap={6}>
      <Group justify="space-between">
        <Box flex="1 1 20rem" miw={0}>
          <Text size="sm" fw={560}>
            {name}
          </Text>
          <Note>
            {KINDS[kind]} · {address}
          </Note>
        </Box>
        <Group gap={4}>
          <Button variant="subtle" size="compact-sm" loading={test.isPending} onClick={test.run}>
            {kind === "notice" ? "Send a test" : "Test"}
          </Button>
          {isAdmin && (
            <>
              <DialogButton look="row" label="Projects" title={`Who may use ${name}`}>
                {() => <Grants connection={connection} />}
              </DialogButton>
              <DialogButton look="row" label="Edit" title={`Edit ${name}`}>
                {(close) => (
                  <EditConnection connection={connection} onDone={closing(close, onSaved)} />
                )}
              </DialogButton>
              <ConfirmButton
                label="Delete"
                title={`Delete ${name}`}
                onConfirm={() => remove.mutate({ params: { path: { connection_id: id } } })}
              >
                Its secret is forgotten. A connection that is still in use cannot be deleted.
              </ConfirmButton>
            </>
          )}
        </Group>
      </Group>
      {test.outcome}
    </Stack>
  );
}
