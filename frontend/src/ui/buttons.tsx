import { Button, type ButtonProps, CopyButton } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { ReactNode } from "react";

/** Browsers lend the clipboard only to pages served over HTTPS or from this machine. */
export function Copy({ text, ...button }: ButtonProps & { text: string }) {
  return (
    isSecureContext && (
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <Button {...button} onClick={copy}>
            {copied ? "Copied" : "Copy"}
          </Button>
        )}
      </CopyButton>
    )
  );
}

export function Download(props: { href: string; children: ReactNode }) {
  const icon = <IconDownload size={14} />;
  return (
    <Button component="a" download size="xs" variant="default" leftSection={icon} {...props} />
  );
}
