import { Anchor, Badge, Button, Group, Table, Text } from "@mantine/core";
import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";

import { api } from "../api/client";
import { pollWhile } from "../api/jobs";
import type { DatasetRead, VersionRead } from "../api/schema";
import { count, when } from "../ui/format";
import { JobBadge } from "../ui/JobBadge";
import { Pager } from "../ui/Pager";
import { Loaded } from "../ui/states";
import { useShown } from "./useShown";

export function Versions({ dataset, shown }: { dataset: DatasetRead; shown: number }) {
  const [offset, setOffset] = useState(0);
  const query = api.useQuery(
    "get",
    "/datasets/{dataset_id}/versions",
    { params: { path: { dataset_id: dataset.id }, query: { limit: 20, offset } } },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) => pollWhile(state.data?.items.map(({ job }) => job)),
    },
  );
  return (
    <Loaded query={query}>
      {(page) => (
        <>
          <Table.ScrollContainer minWidth={720} type="native">
            <Table aria-label="Versions">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th w={170}>Version</Table.Th>
                  <Table.Th>What happened</Table.Th>
                  <Table.Th>Size</Table.Th>
                  <Table.Th>When</Table.Th>
                  <Table.Td />
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {page.items.map((version) => (
                  <Row
                    key={version.id}
                    {...{ dataset, version }}
                    isShown={version.number === shown}
                  />
                ))}
              </Table.Tbody>
            </Table>
          </Table.ScrollContainer>
          <Pager page={page} onChange={setOffset} />
        </>
      )}
    </Loaded>
  );
}

function origin({ number, rereads, mode, filename }: VersionRead) {
  if (rereads) return `Read version ${rereads} again`;
  if (mode === "append") return `Appended ${filename}`;
  return number === 1 ? `Uploaded ${filename}` : `Replaced with ${filename}`;
}

function Row(props: { dataset: DatasetRead; version: VersionRead; isShown: boolean }) {
  const { dataset, version, isShown } = props;
  const { number, job, n_rows, n_columns } = version;
  const { canEdit, isBusy, reread } = useShown(dataset, version);
  const isRead = job.state === "succeeded";
  const isCurrent = number === dataset.current?.number;
  return (
    <Table.Tr>
      <Table.Td>
        <Group gap="xs" wrap="nowrap">
          {isRead && !isShown ? (
            <Anchor component={Link} to={`?version=${number}`} size="sm" fw={560}>
              Version {number}
            </Anchor>
          ) : (
            <Text size="sm" fw={560}>
              Version {number}
            </Text>
          )}
          {isCurrent && <Badge>In use</Badge>}
          {!isRead && <JobBadge job={job} />}
        </Group>
      </Table.Td>
      <Table.Td className="users-text">
        {origin(version)}
        <Text size="xs" c="dimmed" lineClamp={3} maw={520}>
          {job.error ?? version.changes.join(" ")}
        </Text>
      </Table.Td>
      <Table.Td>{isRead && `${count(n_rows!, "row")}, ${count(n_columns!, "column")}`}</Table.Td>
      <Table.Td>
        {when(version.created_at)}
        <Text size="xs" c="dimmed">
          {job.user?.name}
        </Text>
      </Table.Td>
      <Table.Td ta="right">
        {canEdit && isRead && !isCurrent && (
          <Button
            size="compact-xs"
            variant="subtle"
            aria-label={`Restore version ${number}`}
            disabled={isBusy}
            onClick={() => reread({})}
          >
            Restore
          </Button>
        )}
      </Table.Td>
    </Table.Tr>
  );
}
