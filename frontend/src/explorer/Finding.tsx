import { Text, Title } from "@mantine/core";

import { Loaded } from "../ui/states";
import { useSegments } from "./useView";

/** The answer, in the words that open the report and the slides. */
export function Finding() {
  return (
    <section aria-label="The finding">
      <Loaded query={useSegments()} height={52}>
        {({ headline, backing }) => (
          <>
            <Title order={2} fz={{ base: 17, sm: 20 }} lh={1.3}>
              {headline}
            </Title>
            <Text size="sm" c="dimmed" mt={4}>
              {backing}
            </Text>
          </>
        )}
      </Loaded>
    </section>
  );
}
