import { Anchor, type AnchorProps, Text, type TextProps } from "@mantine/core";
import type { ReactNode } from "react";
import { Link, type LinkProps } from "react-router";

/** A link to another screen. It is cut short where it does not fit. */
export function NameLink(
  props: AnchorProps & Pick<LinkProps, "to" | "children" | "replace" | "preventScrollReset">,
) {
  return (
    <Anchor
      component={Link}
      size="sm"
      fw={560}
      maw={480}
      w="fit-content"
      display="block"
      truncate
      {...props}
    />
  );
}

/** A link within a sentence. */
export function InlineLink(props: Pick<LinkProps, "to" | "children">) {
  return <Anchor component={Link} inherit underline="always" {...props} />;
}

/** Small print. */
export function Note(props: TextProps & { title?: string; children: ReactNode }) {
  return <Text size="xs" c="dimmed" {...props} />;
}
