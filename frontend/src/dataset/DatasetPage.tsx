import "./dataset.css";

import { Alert, Button, Tabs } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { IconHistory, IconTransform, IconUpload } from "@tabler/icons-react";
import { Link, useParams, useSearchParams } from "react-router";

import { AnalysisList } from "../analysis/AnalysisList";
import { StartPanel } from "../analysis/start/StartPanel";
import { api } from "../api/client";
import { pollWhile } from "../api/jobs";
import type { DatasetRead, VersionRead } from "../api/schema";
import { PreparationPanel } from "../prepare/PreparationPanel";
import { RollUpOffer } from "../prepare/Purchases";
import { OriginPanel, RefreshButton } from "../sources/OriginPanel";
import { count } from "../ui/format";
import { LoadedPage } from "../ui/LoadedPage";
import { ManageMenu } from "../ui/ManageMenu";
import { Page } from "../ui/Page";
import { Panel } from "../ui/Panel";
import { InlineLink } from "../ui/text";
import { Columns } from "./Columns";
import { Files } from "./Files";
import { NewFile } from "./NewFile";
import { Preview } from "./Preview";
import { ReadingPanel } from "./ReadingPanel";
import { Unread, unreadVersions } from "./Unread";
import { useShown } from "./useShown";
import { Versions } from "./Versions";

export function DatasetPage() {
  const query = api.useQuery(
    "get",
    "/datasets/{dataset_id}",
    { params: { path: { dataset_id: useParams().datasetId! } } },
    {
      refetchInterval: ({ state }) =>
        pollWhile(state.data && unreadVersions(state.data).map(({ job }) => job)),
    },
  );
  return (
    <LoadedPage query={query}>
      {(dataset) => <Screen key={dataset.id} {...{ dataset }} />}
    </LoadedPage>
  );
}

/** The earlier version that the address names, if it has been read. */
function useEarlier({ id, current }: DatasetRead) {
  const number = Number(useSearchParams()[0].get("version"));
  const enabled = Number.isInteger(number) && number > 0 && number < (current?.number ?? 0);
  const params = { path: { dataset_id: id, number } };
  const { data } = api.useQuery(
    "get",
    "/datasets/{dataset_id}/versions/{number}",
    { params },
    { enabled },
  );
  return enabled && data?.job.state === "succeeded" ? data : undefined;
}

const describe = (
  { n_rows, n_columns, number, filename, mode, origin }: VersionRead,
  name: string,
) =>
  [
    n_rows && count(n_rows, "row"),
    n_columns && count(n_columns, "column"),
    mode === "replace" && origin?.kind !== "prepared" && filename !== name && filename,
    number > 1 && `version ${number}`,
  ]
    .filter(Boolean)
    .join(" · ");

function Screen({ dataset }: { dataset: DatasetRead }) {
  const earlier = useEarlier(dataset);
  const own = useShown(dataset, earlier ?? dataset.current ?? dataset.latest);
  const { version, canEdit } = own;
  // A correction is made to the newest rows, so it is offered only beside them.
  const shown = { ...own, canEdit: canEdit && !earlier };
  const [adding, { open, close }] = useDisclosure();
  const origin = (
    <>
      <OriginPanel {...{ dataset, canEdit }} />
      <PreparationPanel {...{ dataset, shown }} />
    </>
  );
  return (
    <Page
      title={dataset.name}
      subtitle={describe(version, dataset.name)}
      trail={[{ label: "Datasets", to: "/" }]}
      actions={
        canEdit && (
          <>
            {dataset.current && (
              <Button
                component={Link}
                to={`/datasets/${dataset.id}/prepare`}
                variant="default"
                leftSection={<IconTransform size={16} />}
              >
                Prepare
              </Button>
            )}
            {dataset.origin ? (
              <RefreshButton dataset={dataset} />
            ) : (
              <Button variant="default" leftSection={<IconUpload size={16} />} onClick={open}>
                New version
              </Button>
            )}
            <ManageMenu collection="/datasets" thing={dataset} after="/" />
          </>
        )
      }
    >
      {adding && <NewFile dataset={dataset} onClose={close} />}
      <Unread dataset={dataset} />
      {earlier && (
        <Alert icon={<IconHistory />} color="gray">
          This is version {earlier.number} of {dataset.current!.number}.{" "}
          <InlineLink to=".">Show the latest</InlineLink>
        </Alert>
      )}
      {!dataset.current && origin}
      {dataset.current && (
        <>
          {shown.canEdit && <RollUpOffer shown={shown} />}
          {canEdit && (
            <StartPanel
              datasetId={dataset.id}
              version={version.number}
              target={version.target}
              isChanging={!earlier && shown.isBusy}
            />
          )}
          <AnalysisList datasetId={dataset.id} />
          {origin}
          <ReadingPanel shown={shown} />
          <Panel pt="xs">
            <Tabs defaultValue="columns" keepMounted={false}>
              <Tabs.List mb="md">
                <Tabs.Tab value="columns">Columns</Tabs.Tab>
                <Tabs.Tab value="rows">Rows</Tabs.Tab>
                <Tabs.Tab value="files">Files</Tabs.Tab>
                <Tabs.Tab value="versions">Versions</Tabs.Tab>
              </Tabs.List>
              <Tabs.Panel value="columns">
                <Columns shown={shown} />
              </Tabs.Panel>
              <Tabs.Panel value="rows">
                <Preview key={`${version.n_rows} ${version.n_columns}`} shown={shown} />
              </Tabs.Panel>
              <Tabs.Panel value="files">
                <Files shown={shown} />
              </Tabs.Panel>
              <Tabs.Panel value="versions">
                <Versions dataset={dataset} shown={version.number} />
              </Tabs.Panel>
            </Tabs>
          </Panel>
        </>
      )}
    </Page>
  );
}
