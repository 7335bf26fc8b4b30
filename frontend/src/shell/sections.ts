/** The links of the top bar. */
export const SECTIONS = [{ label: "Datasets", to: "/" }];

/** The account menu's links to screens of this app. */
export const ACCOUNT_LINKS: { label: string; to: string; admin?: boolean }[] = [];
