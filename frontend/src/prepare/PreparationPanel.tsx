import "./prepare.css";

import { Button, Code, Group, Text } from "@mantine/core";
import { useDidUpdate, useDisclosure } from "@mantine/hooks";
import { Fragment } from "react";
import { Link } from "react-router";

import { api, KEEP_LAST } from "../api/client";
import type { DatasetRead, LinkedDataset } from "../api/schema";
import type { Shown } from "../dataset/useShown";
import { Panel } from "../ui/Panel";
import { InlineLink } from "../ui/text";
import { Findings } from "./Findings";

export function usePreparation({ path, version }: Shown) {
  const params = { path, query: { version: version.number } };
  const { data, refetch } = api.useQuery(
    "get",
    "/datasets/{dataset_id}/preparation",
    { params },
    KEEP_LAST,
  );
  // A first version is on screen while it is made, and gains its findings when that is done.
  useDidUpdate(() => void refetch(), [version.job.state]);
  return data;
}

function Links({ datasets }: { datasets: (LinkedDataset & { version?: number | null })[] }) {
  return datasets.map(({ id, name, version }, at) => (
    <Fragment key={at}>
      {at > 0 && (at === datasets.length - 1 ? " and " : ", ")}
      <InlineLink to={`/datasets/${id}`}>{name}</InlineLink>
      {!!version && version > 1 && ` (version ${version})`}
    </Fragment>
  ));
}

/** What a prepared dataset is made from and how, and what is made from any dataset. */
export function PreparationPanel({ dataset, shown }: { dataset: DatasetRead; shown: Shown }) {
  const { canEdit } = shown;
  const data = usePreparation(shown);
  const [showsSql, { toggle }] = useDisclosure();
  if (!data) return null;
  const usedBy = data.used_by.length > 0 && (
    <>
      Its new versions go on to <Links datasets={data.used_by} />.
    </>
  );
  if (dataset.origin?.kind !== "prepared") {
    return (
      usedBy && (
        <Text size="sm" c="dimmed">
          {usedBy}
        </Text>
      )
    );
  }
  return (
    <Panel
      aria-label="Preparation"
      title="Preparation"
      description={
        <>
          Made from <Links datasets={data.inputs} />. {usedBy}
        </>
      }
      actions={
        <Group gap="xs">
          {data.sql && (
            <Button size="xs" variant="subtle" color="gray" onClick={toggle}>
              {showsSql ? "Hide" : "Show"} the SQL
            </Button>
          )}
          {canEdit && (
            <Button
              component={Link}
              to={`/datasets/${dataset.id}/preparation`}
              variant="default"
              size="xs"
            >
              Edit
            </Button>
          )}
        </Group>
      }
    >
      {(showsSql || data.findings.length > 0) && (
        <>
          {showsSql && (
            <Code block tabIndex={0} mah={360} className="prepare-sql">
              {data.sql}
            </Code>
          )}
          <Findings findings={data.findings} />
        </>
      )}
    </Panel>
  );
}
