import { Badge, Button, Group } from "@mantine/core";

import { api, KEEP_LAST } from "../api/client";
import { isActive, pollWhile } from "../api/jobs";
import type { DatasetRead, VersionRead } from "../api/schema";
import { ConfirmButton } from "../ui/dialogs";
import { count, when } from "../ui/format";
import { JobBadge } from "../ui/JobBadge";
import { PagedTable } from "../ui/PagedTable";
import { usePaging } from "../ui/Pager";
import { NameLink, Note } from "../ui/text";
import { useShown } from "./useShown";

export function Versions({ dataset, shown }: { dataset: DatasetRead; shown: number }) {
  const [paging, setOffset] = usePaging(20);
  const query = api.useQuery(
    "get",
    "/datasets/{dataset_id}/versions",
    { params: { path: { dataset_id: dataset.id }, query: paging } },
    {
      ...KEEP_LAST,
      refetchInterval: ({ state }) => pollWhile(state.data?.items.map(({ job }) => job)),
    },
  );
  const isRead = ({ job }: VersionRead) => job.state === "succeeded";
  const isCurrent = ({ number }: VersionRead) => number === dataset.current?.number;

  function name(version: VersionRead) {
    const { number, job } = version;
    return (
      <Group gap="xs" wrap="nowrap" fw={560}>
        {isRead(version) && number !== shown ? (
          <NameLink to={`?version=${number}`}>Version {number}</NameLink>
        ) : (
          `Version ${number}`
        )}
        {isCurrent(version) && <Badge>In use</Badge>}
        {!isRead(version) && <JobBadge job={job} />}
      </Group>
    );
  }

  return (
    <PagedTable
      query={query}
      onPage={setOffset}
      aria-label="Versions"
      columns={[
        { title: "Version", width: 170, cell: name },
        {
          title: "What happened",
          wraps: true,
          cell: (version) => (
            <>
              {origin(version)}
              <Note lineClamp={3} maw={520}>
                {version.question ?? version.job.error ?? version.changes.join(" ")}
              </Note>
            </>
          ),
        },
        {
          title: "Size",
          cell: (version) =>
            isRead(version) &&
            `${count(version.n_rows!, "row")}, ${count(version.n_columns!, "column")}`,
        },
        {
          title: "When",
          cell: ({ created_at, job }) => (
            <>
              {when(created_at)}
              <Note>{job.user?.name}</Note>
            </>
          ),
        },
        {
          cell: (version) =>
            !isActive(version.job) && !isCurrent(version) && <Actions {...{ dataset, version }} />,
        },
      ]}
    />
  );
}

function origin({ number, rereads, action, filename, job }: VersionRead) {
  if (job.state !== "succeeded") return job.title;
  return {
    replace: number === 1 || rereads ? `Uploaded ${filename}` : `Replaced with ${filename}`,
    append: `Appended ${filename}`,
    correct: "Changed how it is read",
    remove: `Removed ${filename}`,
    restore: `Restored version ${rereads}`,
    refresh: number === 1 ? "Made" : "Refreshed",
  }[action];
}

function Actions({ dataset, version }: { dataset: DatasetRead; version: VersionRead }) {
  const { canEdit, isBusy, path, reread } = useShown(dataset, version);
  const remove = api.useMutation("delete", "/datasets/{dataset_id}/versions/{number}");
  const { number } = version;
  return (
    canEdit && (
      <Group gap="xs" justify="end" wrap="nowrap">
        {version.job.state === "succeeded" && (
          <Button
            size="compact-sm"
            variant="subtle"
            aria-label={`Restore version ${number}`}
            disabled={isBusy}
            onClick={() => reread({})}
          >
            Restore
          </Button>
        )}
        <ConfirmButton
          label="Delete"
          title={`Delete version ${number}`}
          onConfirm={() => remove.mutate({ params: { path: { ...path, number } } })}
        >
          The files that no other version holds go with it. This cannot be undone.
        </ConfirmButton>
      </Group>
    )
  );
}
