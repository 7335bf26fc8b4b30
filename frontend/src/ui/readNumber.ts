/** Digits may be grouped in threes by commas or spaces. Any other comma is ambiguous. */
const NUMBER = /^[+-]?((\d+|[1-9]\d{0,2}([,\s]\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Read a typed number. Text that is none comes back as it is, trimmed. */
export function readNumber(typed: string) {
  const text = typed.trim().replace("−", "-");
  const number = NUMBER.test(text) ? Number(text.replace(/[,\s]/g, "")) : NaN;
  return Number.isFinite(number) ? number : text;
}
