import { Box, Button, Group, SimpleGrid, Text, UnstyledButton } from "@mantine/core";
import { useState } from "react";

import { MOST_OPTIONS } from "../../theme";
import { number } from "../../ui/format";
import { useIsPhone } from "../../ui/phone";
import { SearchInput } from "../../ui/SearchInput";
import { Note } from "../../ui/text";

/** A side shows this many columns at first, and half as many on a phone. */
const FIRST_SHOWN = 20;

interface Props {
  names: string[];
  /** The columns that only describe the segments. */
  described: ReadonlySet<string>;
  onChange: (described: ReadonlySet<string>) => void;
}

/** Sort columns into those that shape the segments and those that only describe them. */
export function ColumnRoles({ names, described, onChange }: Props) {
  const [search, setSearch] = useState("");
  const shaping = names.filter((name) => !described.has(name));
  function withdraw(moved: string[]) {
    const gone = new Set(moved);
    onChange(new Set([...described].filter((name) => !gone.has(name))));
  }
  return (
    <div>
      <Group justify="space-between" gap={6} mb={6}>
        <Text size="sm" c="dimmed">
          Click a column to move it to the other box.
        </Text>
        <SearchInput name="Find columns to move" onSearch={setSearch} />
      </Group>
      <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="xs">
        <Side
          title="Shape the segments"
          ifEmpty="Move at least one column here."
          names={shaping}
          search={search}
          onMove={(moved) => onChange(new Set([...described, ...moved]))}
        />
        <Side
          title="Only describe them"
          ifEmpty="Columns here play no part in making the segments, and are compared across them afterwards. Age and region often belong here."
          names={names.filter((name) => described.has(name))}
          search={search}
          onMove={withdraw}
        />
      </SimpleGrid>
    </div>
  );
}

interface SideProps {
  title: string;
  ifEmpty: string;
  names: string[];
  search: string;
  onMove: (names: string[]) => void;
}

function Side({ title, ifEmpty, names, search, onMove }: SideProps) {
  const [further, setFurther] = useState(0);
  const room = (useIsPhone() ? FIRST_SHOWN / 2 : FIRST_SHOWN) + further;
  const sought = search.toLowerCase();
  const found = names.filter((name) => name.toLowerCase().includes(sought));
  return (
    <Box role="group" aria-label={title} className="role">
      <Group justify="space-between" gap={4} mih={22} mb={6}>
        <Text size="sm" fw={560}>
          {title}{" "}
          <Text span inherit c="dimmed" fw={400}>
            {number(names.length)}
          </Text>
        </Text>
        {found.length > 1 && (
          <Button size="compact-xs" variant="subtle" onClick={() => onMove(found)}>
            {search ? `Move the ${number(found.length)} found` : "Move all"}
          </Button>
        )}
      </Group>
      {!found.length && <Note>{names.length ? "No column here has such a name." : ifEmpty}</Note>}
      <Group gap={4} mah={220} style={{ overflowY: "auto" }}>
        {/* Keyed by place, so that the focus passes to the next column when one is moved. */}
        {found.slice(0, room).map((name, place) => (
          <UnstyledButton
            key={place}
            className="column-chip one-line"
            title={name}
            onClick={() => onMove([name])}
          >
            {name}
          </UnstyledButton>
        ))}
        {found.length > room && (
          <Button
            size="compact-xs"
            variant="subtle"
            onClick={() => setFurther(further + MOST_OPTIONS)}
          >
            {number(found.length - room)} more
          </Button>
        )}
      </Group>
    </Box>
  );
}
