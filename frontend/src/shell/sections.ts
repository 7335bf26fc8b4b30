/** The links of the top bar. */
export const SECTIONS = [
  { label: "Datasets", to: "/" },
  { label: "Schedules", to: "/schedules" },
  { label: "Jobs", to: "/jobs" },
  { label: "Activity", to: "/activity" },
  { label: "Team", to: "/team" },
];

/** The account menu's links to screens of this app. */
export const ACCOUNT_LINKS: { label: string; to: string; admin?: boolean }[] = [
  { label: "Account and API tokens", to: "/account" },
  { label: "Users", to: "/users", admin: true },
  { label: "Connections", to: "/connections", admin: true },
];
