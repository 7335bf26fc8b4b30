import type { ConnectionRead } from "../api/schema";

/** What a connection's form starts with: its type, and the fields of that type by their names. */
export type Known = { type: string } & Partial<
  Record<"user" | "host" | "port" | "path" | "endpoint", string>
>;

const DATABASE = /^(postgresql|mysql|mariadb):\/\/(.*?)@(\[.*?\]|[^:/]*)(?::(\d+))?(?:\/(.*))?$/;
const BUCKET = /^s3:\/\/([^/ ]+)\/?(.*?)(?: at (https?:\/\/\S+))?$/;

/** Take apart the address that the API shows, which has neither secrets nor options. */
export function fieldsOf({ kind, address }: Pick<ConnectionRead, "kind" | "address">): Known {
  if (kind === "notice") return { type: "notice" };
  if (kind === "objects") {
    const [, host, path, endpoint] = BUCKET.exec(address) ?? [];
    return { type: "s3", host, path, endpoint };
  }
  const [, scheme, user, host, port, path] = DATABASE.exec(address) ?? [];
  if (!scheme) return { type: "url" };
  const type = scheme === "mariadb" ? "mysql" : scheme;
  return { type, user: decoded(user), host, port, path: path && decoded(path) };
}

function decoded(text: string) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // A bare % stands for itself.
  }
}
