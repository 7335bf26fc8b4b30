import { useQuery } from "@tanstack/react-query";

import { IMMUTABLE } from "./client";

export interface FieldSchema {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  examples?: string[];
  items?: FieldSchema;
  anyOf?: FieldSchema[];
  minimum?: number;
  maximum?: number;
}

/** Each option's JSON schema, with "or null" folded away. */
export function useOptionSchemas(model: "AnalysisCreate" | "ReadOptions-Input") {
  return useQuery({
    ...IMMUTABLE,
    queryKey: ["options", model],
    async queryFn() {
      const description = await (await fetch("/openapi.json")).json();
      const fields: Record<string, FieldSchema> = description.components.schemas[model].properties;
      return Object.fromEntries(
        Object.entries(fields).map(([name, field]) => [name, { ...field.anyOf?.[0], ...field }]),
      );
    },
  });
}
