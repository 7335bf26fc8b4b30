import { Box, Code } from "@mantine/core";

import { API } from "../api/client";
import { Copy } from "./buttons";

/** A request to the API as a shell command, with a button that copies it. */
export function Curl({ path, body }: { path: string; body: unknown }) {
  // With JSON's own escape for it, no quote in a user's text can end the shell's string.
  const json = JSON.stringify(body).replaceAll("'", "\\u0027");
  const command = [
    `curl ${location.origin}${API}${path}`,
    `-H "Authorization: Bearer $TOKEN"`,
    `-H "Content-Type: application/json"`,
    `-d '${json}'`,
  ].join(" \\\n  ");
  return (
    <Box pos="relative">
      <Code block tabIndex={0} mah={240} pr={80} style={{ whiteSpace: "pre-wrap" }}>
        {command}
      </Code>
      <Copy text={command} size="compact-xs" variant="default" pos="absolute" top={8} right={8} />
    </Box>
  );
}
