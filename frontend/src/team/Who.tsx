import { Text } from "@mantine/core";

import type { Person } from "../api/schema";
import { Note } from "../ui/text";

export function Who({ person }: { person: Person }) {
  return (
    <>
      <Text size="sm" fw={560}>
        {person.name}
      </Text>
      <Note>{person.email}</Note>
    </>
  );
}
