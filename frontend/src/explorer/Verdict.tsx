import { Badge } from "@mantine/core";
import { IconArrowDown, IconArrowUp } from "@tabler/icons-react";

import type { Estimate } from "../api/schema";
import { withClass } from "../ui/format";

const LOOKS = {
  higher: {
    color: "grape",
    icon: <IconArrowUp size={12} role="img" aria-label="higher than the rest" />,
  },
  lower: {
    color: "blue",
    icon: <IconArrowDown size={12} role="img" aria-label="lower than the rest" />,
  },
  unclear: { color: "gray", icon: undefined },
};

/** A figure about the target. Unless it clearly differs from the rest, only its range shows. */
export function Verdict({ estimate }: { estimate: Estimate }) {
  const { verdict, text, interval_text, label } = estimate;
  const { color, icon } = LOOKS[verdict];
  return (
    <Badge
      component="span"
      color={color}
      leftSection={icon}
      flex="none"
      maw={156}
      title={withClass(interval_text, label)}
    >
      {withClass(verdict === "unclear" ? interval_text : text, label)}
    </Badge>
  );
}
