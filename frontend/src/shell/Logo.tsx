import { Group, Text } from "@mantine/core";

export function Logo() {
  return (
    <Group gap={8} wrap="nowrap">
      <img src="/logo.svg" alt="" width={24} height={24} />
      <Text fw={680} fz={17} lts="-0.02em" flex="none">
        Mixatlas
      </Text>
    </Group>
  );
}
