import { ColorSwatch, Group, Text, type TextProps } from "@mantine/core";

interface Props extends TextProps {
  segment: { id: number; name: string; colour?: string };
}

export function SegmentName({ segment: { id, name, colour }, ...text }: Props) {
  return (
    <Group gap={8} wrap="nowrap" miw={0}>
      <ColorSwatch color={colour ?? "transparent"} size={10} withShadow={false} flex="none" />
      <Text size="sm" lineClamp={2} style={{ overflowWrap: "anywhere" }} {...text}>
        {id}. {name}
      </Text>
    </Group>
  );
}
