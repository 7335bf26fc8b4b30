import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const font = "'Inter Variable', Inter, system-ui, sans-serif";

/** A list shows this many options, and typing finds the others. */
export const MOST_OPTIONS = 100;

export const theme = createTheme({
  fontFamily: font,
  primaryColor: "atlas",
  primaryShade: 7,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  // prettier-ignore
  colors: {
    atlas: ["#e9f8f9", "#d2eff2", "#a5dfe5", "#74cdd6", "#4bbcc8", "#28a9b7", "#0f8f9c", "#0b737e", "#0a5e67", "#094a52"],
    dark: ["#e2e6ec", "#c0c7d1", "#a3acba", "#76808f", "#39414e", "#2c333e", "#222832", "#191e26", "#12161c", "#0c0f14"],
  },
  headings: {
    fontWeight: "620",
    sizes: {
      h1: { fontSize: "1.5rem", lineHeight: "1.25" },
      h2: { fontSize: "1rem", lineHeight: "1.35" },
      h3: { fontSize: "0.875rem", lineHeight: "1.4" },
    },
  },
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 560 } },
    CloseButton: { defaultProps: { "aria-label": "Close" } },
    ColorSwatch: { defaultProps: { size: 10, withShadow: false, flex: "none" } },
    // Closed lists are not built: a screen may have dozens, of thousands of values each.
    Combobox: { defaultProps: { keepMounted: false } },
    Autocomplete: { defaultProps: { limit: MOST_OPTIONS } },
    TagsInput: { defaultProps: { limit: MOST_OPTIONS } },
    Menu: { defaultProps: { position: "bottom-end", shadow: "md" } },
    Paper: { defaultProps: { radius: "lg" } },
    Select: { defaultProps: { allowDeselect: false, limit: MOST_OPTIONS } },
    MultiSelect: { defaultProps: { searchable: true, limit: MOST_OPTIONS } },
    Table: { defaultProps: { verticalSpacing: 8 } },
    Tooltip: { defaultProps: { withArrow: true, multiline: true, maw: 320, openDelay: 200 } },
  },
});

/** Mantine's own dimmed and placeholder inks fall short of WCAG AA contrast. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-text": "#18202c",
    "--mantine-color-dimmed": "#5a6474",
    "--mantine-color-placeholder": "#6b7483",
    "--mantine-color-error": "#c92a2a",
    "--mantine-color-orange-light-color": "#a33a0b",
    "--page": "#f5f6f8",
    "--rule": "#e3e6eb",
    "--wash": "#f1f3f6",
  },
  dark: {
    "--mantine-color-placeholder": "#929baa",
    "--mantine-color-error": "#ff8787",
    "--mantine-color-atlas-light": "#11424a",
    "--page": "#12161c",
    "--rule": "#2c333e",
    "--wash": "#222832",
  },
});
