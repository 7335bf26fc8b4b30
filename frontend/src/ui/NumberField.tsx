import { TextInput, type TextInputProps } from "@mantine/core";
import { useState } from "react";

import { readNumber } from "./readNumber";

interface Props extends Omit<TextInputProps, "value" | "onChange"> {
  value: number | string | null | undefined;
  /** Gets the number, or else the text: "" for an empty field. */
  onChange: (value: number | string) => void;
}

/** A field for a number that drops no keystroke, so that `1e1` cannot turn into 11. */
export function NumberField({ value, onChange, error, ...input }: Props) {
  const [typed, setTyped] = useState<string>();
  const [focused, setFocused] = useState(false);
  const read = typed === undefined ? undefined : readNumber(typed);
  // What was typed stays until the value is set to another number from outside.
  const text =
    typed !== undefined && (read === value || !Number.isFinite(value)) ? typed : undefined;
  const unreadable = text !== undefined && typeof read === "string" && read !== "";
  // While someone types, "-" and "10,0" are on their way to being numbers.
  const complaint = unreadable && !focused && "Write a number, such as 1,250.5";
  return (
    <TextInput
      {...input}
      autoComplete="off"
      error={complaint || error}
      value={text ?? String(value ?? "")}
      onFocus={() => setFocused(true)}
      onBlur={() => setFocused(false)}
      onChange={({ currentTarget: { value: next } }) => {
        setTyped(next);
        onChange(readNumber(next));
      }}
    />
  );
}
