import { TextInput, type TextInputProps } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { IconSearch } from "@tabler/icons-react";

interface Props extends TextInputProps {
  /** Also the placeholder, unless one is given. */
  name: string;
  /** Called once typing pauses. */
  onSearch: (text: string) => void;
}

export function SearchInput({ name, onSearch, ...input }: Props) {
  const search = useDebouncedCallback(onSearch, 150);
  return (
    <TextInput
      type="search"
      size="xs"
      w={240}
      maxLength={200}
      aria-label={name}
      placeholder={name}
      leftSection={<IconSearch size={14} />}
      onChange={(event) => search(event.currentTarget.value.trim())}
      {...input}
    />
  );
}
