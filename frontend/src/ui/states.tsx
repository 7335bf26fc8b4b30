import { Alert, Button, EmptyState, Skeleton, Text } from "@mantine/core";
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
      <Text size="sm">{props.message}</Text>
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
    <EmptyState
      variant="light"
      size="sm"
      py="xl"
      icon={<Icon stroke={1.6} />}
      title={title}
      description={children}
    >
      {action}
    </EmptyState>
  );
}
