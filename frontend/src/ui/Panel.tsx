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
        <Group justify="space-between" align="start" wrap="nowrap" mb={children ? "md" : 0}>
          <Box miw={0}>
            <Title order={2}>{title}</Title>
            {description && (
              <Text size="sm" c="dimmed" mt={2} maw={760}>
                {description}
              </Text>
            )}
          </Box>
          {actions && (
            <Group gap="xs" wrap="nowrap" flex="none">
              {actions}
            </Group>
          )}
        </Group>
      )}
      {children}
    </Paper>
  );
}
