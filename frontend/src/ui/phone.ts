import { useMediaQuery } from "@mantine/hooks";

/** Whether the screen is as narrow as a phone's. The style sheets use the same width. */
export const useIsPhone = () =>
  useMediaQuery("(max-width: 40em)", false, { getInitialValueInEffect: false });
