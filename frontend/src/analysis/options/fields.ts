import type { AnalysisOptions } from "../../api/schema";
import { isOffMap, type Kind } from "../../dataset/words";

export type OptionName = keyof AnalysisOptions;

/** The labels and order of the form. Choices, limits, defaults and help come from the API. */
export const GROUPS: Record<string, Partial<Record<OptionName, string>>> = {
  Target: {
    target: "Target",
    target_kind: "Read it as",
    positive: "Class of interest",
    guided: "Guided",
    holdout: "Held-out share",
    row_weights: "Rows are weighted by",
    key: "Subjects are named by",
    groups: "Rows come in groups by",
  },
  "Choosing columns": {
    max_features: "Most columns",
    pinned: "Pinned",
    excluded: "Excluded",
    selector: "Selector",
    voting: "Voting",
    experts: "Experts",
    columns: "Or use exactly these",
  },
  Distances: {
    categories: "Distance between values",
    linkage: "Linkage",
    scaling: "Scaling",
    weights: "Column weights",
  },
  "The map": {
    n_segments: "Number of segments",
    max_units: "Most units",
    spread_factor: "Spread factor",
    shape: "Fixed shape",
    lattice: "Lattice",
    trainer: "Trainer",
    epochs: "Epochs",
    radius: "Final radius",
    sample_size: "Rows to learn from",
    random_state: "Seed",
  },
};

export const LABELS: Partial<Record<string, string>> = Object.assign({}, ...Object.values(GROUPS));

/** The options that steer the vote on columns. There is none when `columns` is given. */
export const VOTE_OPTIONS = ["max_features", "pinned", "excluded", "selector", "voting", "experts"];

const NAMES: Record<string, string> = {
  onehot: "1-of-k",
  hex: "Hexagonal",
  rect: "Rectangular",
  true: "Yes",
  false: "No",
};
const ACRONYMS = ["cofc", "dcul", "dilca", "knn", "lda", "lvf", "qda"];

export const nameOf = (choice: string) =>
  NAMES[choice] ??
  (ACRONYMS.includes(choice)
    ? choice.toUpperCase()
    : choice[0].toUpperCase() + choice.slice(1).replaceAll("_", " "));

export const mappable = (columns: { name: string; kind: Kind }[] = []) =>
  columns.filter(({ kind }) => !isOffMap(kind)).map(({ name }) => name);

export const numeric = (columns: { name: string; kind: Kind }[] = []) =>
  mappable(columns.filter(({ kind }) => kind === "numeric"));

/** The columns that can be a target. A date is neither a class nor a quantity. */
export const targets = (columns: { name: string; kind: Kind }[] = []) =>
  mappable(columns.filter(({ kind }) => kind !== "date"));
