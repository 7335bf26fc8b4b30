import type { DatasetRead, Preparation, StepColumn } from "../api/schema";

export type Step = NonNullable<Preparation["steps"]>[number];
export type StepOf<Kind> = Extract<Step, { kind?: Kind }>;
export type Measure = StepOf<"roll_up">["measures"][number];
export type Condition = StepOf<"filter">["conditions"][number];

/** By the name that each has in SQL, the datasets' ids. Steps start from the first. */
export type Inputs = Record<string, string>;

/** A preparation on screen. It has steps, or else SQL that someone has edited. */
export interface Draft {
  inputs: Inputs;
  steps: Step[];
  sql: string | null;
}

/** What the form of one step is given. */
export interface StepProps<Kind> {
  step: StepOf<Kind>;
  /** The columns that the step meets. */
  columns: StepColumn[];
  onChange: (fields: Partial<StepOf<Kind>>) => void;
}

export const ARITHMETIC = ["add", "subtract", "multiply", "divide"];
export const needsColumn = ({ what }: Measure) => what !== "count" && !what.startsWith("days");
export const needsValue = ({ test }: Condition) => test !== "missing" && test !== "present";

export function isComplete(step: Step) {
  if ("measures" in step) {
    const areNamed = step.measures.every((measure) => measure.column || !needsColumn(measure));
    return !!step.key && step.measures.length > 0 && areNamed;
  }
  if ("conditions" in step) {
    return step.conditions.every((each) => each.column && (each.values?.[0] || !needsValue(each)));
  }
  if ("input" in step) return !!(step.input && step.key && step.other_key !== "");
  const hasOther = !ARITHMETIC.includes(step.operation) || (step.other ?? "") !== "";
  return !!(step.name.trim() && step.column && hasOther);
}

/** The request for a draft, as far as its steps have been filled in. */
export function requestOf({ inputs, steps, sql }: Draft): Preparation {
  if (sql !== null) return { inputs, sql };
  const open = steps.findIndex((step) => !isComplete(step));
  const joined = steps.map((step) => "input" in step && step.input);
  const used = Object.entries(inputs).filter(([alias], at) => !at || joined.includes(alias));
  return { inputs: Object.fromEntries(used), steps: open < 0 ? steps : steps.slice(0, open) };
}

/** A name for a dataset that is easy to type in SQL, and that none of the inputs has. */
export function aliasFor({ name }: Pick<DatasetRead, "name">, inputs: Inputs) {
  const stem = name.toLowerCase().replace(/\.\w{2,7}(\.gz)?$/, "");
  const words = stem.replace(/[^\p{L}\d]+/gu, "_").replace(/^[\d_]+|_$/g, "");
  const base = words.slice(0, 40) || "input";
  const taken = Object.keys(inputs).map((alias) => alias.toLowerCase());
  let alias = base;
  for (let number = 2; taken.includes(alias); number++) alias = `${base}_${number}`;
  return alias;
}

export const changedAt = <Item>(items: Item[], at: number, fields: Partial<NoInfer<Item>>) =>
  items.with(at, { ...items[at], ...fields });

export const without = <Item>(items: Item[], at: number) => items.toSpliced(at, 1);
