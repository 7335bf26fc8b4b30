import { Text } from "@mantine/core";

import { api, messageOf } from "../api/client";

/** Mutation options for a request that changes nothing, and whose error is shown in place. */
export const ASKING = { meta: { inlineError: true, readOnly: true } };

/** The way to try a connection, and the line that says how it went. */
export function useTest(connection_id: string) {
  const { mutate, isPending, data, error } = api.useMutation(
    "post",
    "/connections/{connection_id}/test",
    ASKING,
  );
  return {
    run: () => mutate({ params: { path: { connection_id } } }),
    isPending,
    outcome: (data || error) && (
      <Text role="status" size="sm" c={error ? "var(--mantine-color-error)" : undefined}>
        {data?.message ?? messageOf(error)}
      </Text>
    ),
  };
}
