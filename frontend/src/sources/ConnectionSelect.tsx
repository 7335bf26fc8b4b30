import { Select, type SelectProps } from "@mantine/core";

import { api } from "../api/client";
import type { Kind } from "./kinds";

/** The connections of some kinds that a project may use. */
export const useConnections = (project_id: string, kind: Kind[]) =>
  api.useQuery("get", "/connections", { params: { query: { project_id, kind, limit: 1000 } } });

interface Props extends Omit<SelectProps, "data"> {
  projectId: string;
  kinds: Kind[];
}

export function ConnectionSelect({ projectId, kinds, ...select }: Props) {
  const connections = useConnections(projectId, kinds).data?.items;
  return (
    <Select
      label="Connection"
      placeholder={connections?.length === 0 ? "An admin can grant this project one" : "Choose one"}
      data={connections?.map(({ id, name }) => ({ value: id, label: name }))}
      allowDeselect={false}
      {...select}
    />
  );
}
