import { Text } from "@mantine/core";

import type { TargetClaim as Claim } from "../api/schema";
import { Note } from "../ui/text";

/** What the held-out rows say about the target, and what a count of all the rows gives. */
export function TargetClaim({ claim }: { claim: Claim }) {
  return (
    <div>
      <Text size="sm">{claim.sentence}</Text>
      {claim.recount && <Note mt={4}>{claim.recount.sentence}</Note>}
    </div>
  );
}
