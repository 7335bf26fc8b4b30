import { Button, Code } from "@mantine/core";
import { IconRefresh } from "@tabler/icons-react";
import { Link, useSearchParams } from "react-router";

import { api } from "../api/client";
import { isActive } from "../api/jobs";
import type { DatasetRead } from "../api/schema";
import { UNTIL_SEEN } from "../dataset/useShown";
import { Panel } from "../ui/Panel";
import { useConnections } from "./ConnectionSelect";
import { asSource, type Source, SOURCE_KINDS } from "./kinds";

export function RefreshButton({ dataset }: { dataset: DatasetRead }) {
  const [, setSearch] = useSearchParams();
  const refresh = api.useMutation("post", "/datasets/{dataset_id}/refresh", UNTIL_SEEN);
  const params = { path: { dataset_id: dataset.id } };
  return (
    <Button
      variant="default"
      leftSection={<IconRefresh size={16} />}
      loading={refresh.isPending}
      disabled={isActive(dataset.latest.job)}
      onClick={() => refresh.mutate({ params }, { onSuccess: () => setSearch({}) })}
    >
      Refresh
    </Button>
  );
}

interface Props {
  dataset: DatasetRead;
  canEdit: boolean;
}

/** Where a dataset's rows come from, unless they are uploaded. */
export function OriginPanel(props: Props) {
  const source = asSource(props.dataset.origin);
  return source && <SourcePanel {...props} source={source} />;
}

function SourcePanel({ dataset, canEdit, source }: Props & { source: Source }) {
  const connections = useConnections(dataset.project_id, SOURCE_KINDS).data?.items;
  const connection = connections?.find(({ id }) => id === source.connection_id);
  const isCutOff = connections && !connection;
  return (
    <Panel
      aria-label="Source"
      title={connection ? `From ${connection.name}` : "Source"}
      description={isCutOff ? "This project may no longer use its connection." : onRefresh(source)}
      actions={
        canEdit && (
          <Button
            component={Link}
            to={`/datasets/${dataset.id}/source`}
            variant="default"
            size="xs"
          >
            Edit the {source.kind === "query" ? "query" : "path"}
          </Button>
        )
      }
    >
      <Code block mah={140} tabIndex={0} style={{ whiteSpace: "pre-wrap" }}>
        {source.kind === "query" ? source.query : source.path}
      </Code>
    </Panel>
  );
}

function onRefresh(source: Source) {
  if (source.kind === "query" && source.watermark) {
    return `A refresh appends the rows past the highest ${source.watermark}.`;
  }
  const appends = source.kind === "objects" && source.only_new;
  return appends ? "A refresh appends the new objects." : "A refresh replaces all rows.";
}
