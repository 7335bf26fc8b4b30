import { expect, test } from "vitest";

import { fieldsOf } from "./address";

test.each([
  [
    "database",
    "postgresql://me%40shop@db.internal:6432/the%20shop",
    { type: "postgresql", user: "me@shop", host: "db.internal", port: "6432", path: "the shop" },
  ],
  ["database", "mariadb://u@[::1]/100%", { type: "mysql", user: "u", host: "[::1]", path: "100%" }],
  ["database", "mssql+pymssql://db.internal/shop", { type: "url" }],
  ["objects", "s3://sales", { type: "s3", host: "sales", path: "" }],
  [
    "objects",
    "s3://sales/sold at fairs at https://store:9000",
    { type: "s3", host: "sales", path: "sold at fairs", endpoint: "https://store:9000" },
  ],
  ["notice", "Webhook at example.org", { type: "notice" }],
] as const)("the form of the %s connection %s starts filled in", (kind, address, fields) =>
  expect(fieldsOf({ kind, address })).toEqual(fields),
);
