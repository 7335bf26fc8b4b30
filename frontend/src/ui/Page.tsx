import {
  Anchor,
  Box,
  Breadcrumbs,
  Container,
  Flex,
  Group,
  Stack,
  Text,
  Title,
} from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link } from "react-router";

interface Props {
  title: string;
  subtitle?: ReactNode;
  /** The pages above this one, outermost first. */
  trail?: { label: string; to: string }[];
  actions?: ReactNode;
  /** For screens of figures: the full width, under a heading of one line. */
  wide?: boolean;
  children: ReactNode;
}

export function Page({ title, subtitle, trail, actions, wide, children }: Props) {
  useDocumentTitle(`${title} · Mixatlas`);
  return (
    <Container size={wide ? 1840 : 1240} px="lg" pt={wide ? "sm" : "lg"} pb={48}>
      <Group justify="space-between" align="end" mb="md">
        <Box miw={0} flex={wide ? "1 1 480px" : "1 1 320px"}>
          {trail && (
            <Breadcrumbs mb={2} separatorMargin={6} fz="xs">
              {trail.map(({ label, to }) => (
                <Anchor
                  key={to}
                  component={Link}
                  to={to}
                  size="xs"
                  c="dimmed"
                  maw={320}
                  lh={1.5}
                  truncate
                >
                  {label}
                </Anchor>
              ))}
            </Breadcrumbs>
          )}
          <Flex
            direction={{ base: "column", sm: wide ? "row" : "column" }}
            align="baseline"
            gap="2px 14px"
          >
            <Title order={1} title={title} lineClamp={wide ? 1 : 2}>
              {title}
            </Title>
            {subtitle && (
              <Text component="div" size="sm" c="dimmed" flex="none" maw="100%">
                {subtitle}
              </Text>
            )}
          </Flex>
        </Box>
        {actions && (
          <Group gap="xs" className="page-actions">
            {actions}
          </Group>
        )}
      </Group>
      <Stack>{children}</Stack>
    </Container>
  );
}
