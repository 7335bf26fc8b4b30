import { ColorSwatch, Group, Text, type TextProps } from "@mantine/core";

interface Props extends TextProps {
  segment: { id: number; name: string; colour?: string };
}

export function SegmentName({ segment: { id, name, colour }, ...text }: Props) {
  return (
    <Group gap={8} wrap="nowrap" miw={0}>
      <ColorSwatch color={colour ?? "transparent"} />
      <Text size="sm" lineClamp={3} title={name} {...text}>
        {id}. {name}
      </Text>
    </Group>
  );
}
