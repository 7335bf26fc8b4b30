import { Container } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { statusOf } from "../api/client";
import { NotFound } from "../shell/dead-ends";
import { Loaded } from "./states";

interface Props<Data> {
  query: UseQueryResult<Data, unknown>;
  children: (data: Data) => ReactNode;
}

/** Like `Loaded`, for the thing that a whole page is about, whose id is in the address. */
export function LoadedPage<Data>({ query, children }: Props<Data>) {
  if ([404, 422].includes(statusOf(query.error) ?? 0)) return <NotFound />;
  if (query.data !== undefined) return children(query.data);
  return (
    <Container size={1240} p="lg">
      <Loaded query={query} height={420}>
        {children}
      </Loaded>
    </Container>
  );
}
