import { Text } from "@mantine/core";
import { IconAlertTriangle, IconInfoCircle } from "@tabler/icons-react";

import type { Finding } from "../api/schema";

/** What the steps matched and left out. */
export function Findings({ findings }: { findings: Finding[] }) {
  return (
    findings.length > 0 && (
      <ul className="findings prepare-findings">
        {findings.map(({ level, text }, at) => (
          <li key={at} data-level={level}>
            {level === "hint" ? <IconAlertTriangle size={16} /> : <IconInfoCircle size={16} />}
            <Text size="sm" flex={1}>
              {text}
            </Text>
          </li>
        ))}
      </ul>
    )
  );
}
