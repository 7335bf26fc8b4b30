import type { ConnectionRead, DatasetRead } from "../api/schema";

export type Kind = ConnectionRead["kind"];

export const KINDS: Record<Kind, string> = {
  database: "Database",
  objects: "Object store",
  notice: "Notices",
};

/** The kinds from which rows can be fetched. */
export const SOURCE_KINDS: Kind[] = ["database", "objects"];

export type Source = Extract<DatasetRead["origin"], { connection_id: string }>;

export const asSource = (origin: DatasetRead["origin"]) =>
  origin && "connection_id" in origin ? origin : undefined;
