import type { MemberRead } from "../api/schema";

export type Role = MemberRead["role"];

export const ROLES = [
  { value: "viewer", label: "Viewer" },
  { value: "editor", label: "Editor" },
  { value: "owner", label: "Owner" },
];

export const ABOUT_ROLES =
  "Viewers explore, download and score. Editors also upload, analyse and delete. Owners also manage the project and its members.";
