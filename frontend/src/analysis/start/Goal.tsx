import { Box, Radio, Select, SimpleGrid } from "@mantine/core";

import type { ColumnKind } from "../../api/schema";
import { MOST_OPTIONS } from "../../theme";
import { targets } from "../options/fields";

interface Choice {
  /** Whether a column is to be explained. It may be yet to be picked. */
  explains: boolean;
  target: string | null;
}

interface Props extends Choice {
  columns: ColumnKind[];
  onChange: (choice: Choice) => void;
}

/** Explain a column, or find groups. Picking a column is enough to choose the first. */
export function Goal({ columns, explains, target, onChange }: Props) {
  // Among more columns than the list shows, the class is the likeliest target, so categories lead.
  const isWide = columns.length > MOST_OPTIONS;
  const rank = ({ kind }: ColumnKind) => Number(isWide && kind !== "categorical");
  return (
    <SimpleGrid role="radiogroup" aria-label="Goal" cols={{ base: 1, sm: 2 }} verticalSpacing="xs">
      <Box className="goal" mod={{ chosen: explains }}>
        <Radio
          name="goal"
          label="Explain a column"
          description="Segments that differ in an outcome, such as who leaves"
          checked={explains}
          onChange={() => onChange({ explains: true, target })}
        />
        <Select
          aria-label="Target"
          placeholder={isWide ? "Type to find it" : "Pick the column"}
          searchable
          nothingFoundMessage="No such column"
          flex="1 1 180px"
          data={targets(columns.toSorted((a, b) => rank(a) - rank(b)))}
          value={target}
          onChange={(picked) => onChange({ explains: true, target: picked })}
        />
      </Box>
      <Box className="goal" mod={{ chosen: !explains }}>
        <Radio
          name="goal"
          label="Find groups"
          description="Segments of rows that are alike, with no outcome in mind"
          checked={!explains}
          onChange={() => onChange({ explains: false, target: null })}
        />
      </Box>
    </SimpleGrid>
  );
}
