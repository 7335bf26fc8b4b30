import { Box, Group, Paper, type PaperProps, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface Props extends PaperProps {
  title?: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A card with an optional heading: the building block of every screen. */
export function Panel({ title, description, actions, children, ...paper }: Props) {
  return (
    <Paper component="section" className="panel" p="lg" {...paper}>
      {title && (
        <Group
          justify="space-between"
          align="start"
          gap="6px var(--mantine-spacing-md)"
          mb={children ? "md" : 0}
        >
          <Box miw={0} flex="1 1 12rem">
            <Title order={2}>{title}</Title>
            {description && (
              <Text size="sm" c="dimmed" mt={2} maw={760}>
                {description}
              </Text>
            )}
          </Box>
          {actions && (
            <Group gap="xs" maw="100%">
              {actions}
            </Group>
          )}
        </Group>
      )}
      {children}
    </Paper>
  );
}
