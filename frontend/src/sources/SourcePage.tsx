import { Button, Grid, Group, Stack } from "@mantine/core";
import { IconDatabase } from "@tabler/icons-react";
import { useState } from "react";
import { useParams } from "react-router";

import { api } from "../api/client";
import type { ConnectionRead, DatasetRead } from "../api/schema";
import { NotFound } from "../shell/dead-ends";
import { useMe, useProject } from "../shell/session";
import { DialogButton } from "../ui/dialogs";
import { LoadedPage } from "../ui/LoadedPage";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { Empty, Loaded } from "../ui/states";
import { Note } from "../ui/text";
import { EditConnection } from "./ConnectionForms";
import { ConnectionSelect, useConnections } from "./ConnectionSelect";
import { AddConnectionButton } from "./ConnectionsPage";
import { Objects, Tables } from "./Contents";
import { asSource, SOURCE_KINDS } from "./kinds";
import { SourceForm, useDraft } from "./SourceForm";
import { useTest } from "./useTest";

const HOME = { label: "Datasets", to: "/" };

export function NewSourcePage() {
  const projectId = useProject().project.id;
  return (
    <Page title="Fetch a table" subtitle="From a database or an object store." trail={[HOME]}>
      <Choice key={projectId} projectId={projectId} />
    </Page>
  );
}

export function EditSourcePage() {
  const path = { dataset_id: useParams().datasetId! };
  const query = api.useQuery("get", "/datasets/{dataset_id}", { params: { path } });
  return (
    <LoadedPage query={query}>
      {(dataset) =>
        asSource(dataset.origin) ? (
          <Page
            title="Edit the source"
            trail={[HOME, { label: dataset.name, to: `/datasets/${dataset.id}` }]}
          >
            <Choice projectId={dataset.project_id} dataset={dataset} />
          </Page>
        ) : (
          <NotFound />
        )
      }
    </LoadedPage>
  );
}

function Choice({ projectId, dataset }: { projectId: string; dataset?: DatasetRead }) {
  const isAdmin = useMe().data!.is_admin;
  const connections = useConnections(projectId, SOURCE_KINDS);
  // An edit that failed is offered again, so that what was typed is not lost.
  const saved = dataset && asSource(triedLast(dataset) ?? dataset.origin);
  const draft = useDraft(saved);
  const [chosen, choose] = useState(saved?.connection_id ?? null);
  return (
    <Loaded query={connections}>
      {({ items }) => {
        const connection = items.find(({ id }) => id === chosen) ?? items.at(0);
        if (!connection) {
          return (
            <Empty
              icon={IconDatabase}
              title="This project has no connection yet"
              action={isAdmin && <AddConnectionButton />}
            >
              {isAdmin ? "Add one, or grant it one under Connections." : "Ask an admin for one."}
            </Empty>
          );
        }
        const Contents = connection.kind === "database" ? Tables : Objects;
        return (
          <Grid>
            <Grid.Col span={{ base: 12, sm: 4, md: 3 }}>
              <Panel p="md">
                <Stack key={connection.id} gap="sm">
                  <ConnectionSelect
                    {...{ projectId, kinds: SOURCE_KINDS }}
                    value={connection.id}
                    onChange={choose}
                  />
                  <Address key={connection.revision} {...{ connection, isAdmin }} />
                  <Contents
                    connectionId={connection.id}
                    onPick={(text, name) => draft.pick(connection, text, name)}
                  />
                </Stack>
              </Panel>
            </Grid.Col>
            <Grid.Col span={{ base: 12, sm: 8, md: 9 }}>
              <SourceForm {...{ projectId, dataset, connection, draft }} />
            </Grid.Col>
          </Grid>
        );
      }}
    </Loaded>
  );
}

const triedLast = ({ latest }: DatasetRead) =>
  latest.job.state === "succeeded" ? undefined : latest.origin;

function Address({ connection, isAdmin }: { connection: ConnectionRead; isAdmin: boolean }) {
  const test = useTest(connection.id);
  return (
    <>
      <Note>{connection.address}</Note>
      <Group gap={4} mt={-6} ml={-8}>
        <Button variant="subtle" size="compact-sm" loading={test.isPending} onClick={test.run}>
          Test
        </Button>
        {isAdmin && (
          <DialogButton look="row" label="Edit" title={`Edit ${connection.name}`}>
            {(close) => <EditConnection connection={connection} onDone={close} />}
          </DialogButton>
        )}
      </Group>
      {test.outcome}
    </>
  );
}
