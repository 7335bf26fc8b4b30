import { Loader, Stack } from "@mantine/core";
import { IconTable } from "@tabler/icons-react";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { api, http, IMMUTABLE, KEEP_LAST, messageOf } from "../api/client";
import { isActive, pollWhile } from "../api/jobs";
import type { Preparation } from "../api/schema";
import { valueColumn } from "../dataset/valueColumn";
import { DataTable } from "../ui/DataTable";
import { count } from "../ui/format";
import { Panel } from "../ui/Panel";
import { Empty, Failure } from "../ui/states";
import { Findings } from "./Findings";

/** Start a job that tries a preparation, and follow it. The last result stays meanwhile. */
function usePreview(body: Preparation | undefined) {
  const started = useQuery({
    queryKey: ["preview", body],
    queryFn: body
      ? async () => {
          const { data, error } = await http.POST("/previews", { body });
          if (error) throw error;
          return data;
        }
      : skipToken,
    ...IMMUTABLE,
    gcTime: 0, // The server keeps only the last few.
    ...KEEP_LAST,
  });
  const id = started.data?.id;
  const preview = api.useQuery(
    "get",
    "/previews/{preview_id}",
    { params: { path: { preview_id: id! } } },
    { ...KEEP_LAST, enabled: !!id, refetchInterval: ({ state }) => pollWhile([state.data?.job]) },
  );
  const { job, result, error } = preview.data ?? {};
  const [shown, setShown] = useState(result);
  if (job && !isActive(job) && result !== shown) setShown(result);
  const failed = started.error ?? (job ? null : preview.error);
  const isBusy = !failed && (started.isFetching || preview.isPlaceholderData || isActive(job));
  const message = failed ? messageOf(failed) : (error ?? job?.error);
  return { result: failed ? undefined : shown, message: isBusy ? undefined : message, isBusy };
}

export function PreviewPanel({ body }: { body: Preparation | undefined }) {
  const { result, message, isBusy } = usePreview(body);
  const size = result && `${count(result.n_rows, "row")}, ${count(result.n_columns, "column")}`;
  return (
    <Panel
      p="md"
      title="Preview"
      aria-label="Preview"
      aria-busy={isBusy}
      description={size}
      actions={isBusy && <Loader size="xs" />}
    >
      {message && <Failure title="This gives no table" message={message} />}
      {!result && !message && <Empty icon={IconTable} title="The first rows will show here" />}
      {result && (
        <Stack gap="xs" opacity={isBusy ? 0.7 : 1}>
          <Findings findings={result.findings} />
          <DataTable
            className="values"
            scrollLabel="The first rows"
            verticalSpacing={5}
            maxHeight={380}
            items={result.rows}
            columns={result.columns.map(({ name, kind }, at) =>
              valueColumn(name, kind, (row: (typeof result.rows)[0]) => row[at]),
            )}
          />
        </Stack>
      )}
    </Panel>
  );
}
