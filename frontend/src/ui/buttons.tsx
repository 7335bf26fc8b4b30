import { Button, type ButtonProps, CopyButton } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import type { ReactNode } from "react";

import { useDownload } from "../api/download";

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

export function Download({ href, children }: { href: string; children: ReactNode }) {
  const { linkTo, isPending } = useDownload();
  return (
    <Button
      component="a"
      size="xs"
      variant="default"
      leftSection={<IconDownload size={14} />}
      loading={isPending}
      {...linkTo(href)}
    >
      {children}
    </Button>
  );
}
