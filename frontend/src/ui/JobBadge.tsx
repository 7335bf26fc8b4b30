import { Badge } from "@mantine/core";

import type { JobRead } from "../api/schema";

const LOOKS = {
  queued: ["Queued", "gray"],
  running: ["Running", "blue"],
  succeeded: ["Done", "atlas"],
  failed: ["Failed", "red"],
  cancelled: ["Cancelled", "gray"],
};

export function JobBadge({ job }: { job: JobRead }) {
  const [label, color] = LOOKS[job.state];
  return (
    <Badge color={color} flex="none">
      {label}
    </Badge>
  );
}
