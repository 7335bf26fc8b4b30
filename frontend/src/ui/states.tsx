import { Alert, Button, Skeleton, Stack, Text, ThemeIcon } from "@mantine/core";
import { IconAlertTriangle, type TablerIcon } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { messageOf } from "../api/client";

interface LoadedProps<Data> {
  query: UseQueryResult<Data, unknown>;
  /** The height to hold while loading. */
  height?: number | string;
  children: (data: Data) => ReactNode;
}

/** Show a query's data, or else its loading or error state. */
export function Loaded<Data>({ query, height = 160, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  if (query.isError) {
    return (
      <Failure title="This could not be loaded" message={messageOf(query.error)}>
        <Button size="xs" variant="default" mt="sm" onClick={() => query.refetch()}>
          Try again
        </Button>
      </Failure>
    );
  }
  return <Skeleton height={height} radius="md" role="status" aria-label="Loading" />;
}

export function Failure(props: { title: string; message: string; children?: ReactNode }) {
  return (
    <Alert color="red" icon={<IconAlertTriangle />} title={props.title}>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {props.message}
      </Text>
      {props.children}
    </Alert>
  );
}

interface EmptyProps {
  icon: TablerIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps) {
  return (
    <Stack align="center" gap={6} py="xl" ta="center">
      <ThemeIcon variant="light" size={44} radius="xl" mb={4}>
        <Icon size={22} stroke={1.6} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text size="sm" c="dimmed" maw={460} mb={action ? 6 : 0}>
        {children}
      </Text>
      {action}
    </Stack>
  );
}
