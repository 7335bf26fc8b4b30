const whole = new Intl.NumberFormat("en");
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Four significant digits, but never fewer than the whole part has. */
export const number = (value: number) =>
  Math.abs(value) >= 1000 ? whole.format(Math.round(value)) : significant.format(value);

export const percent = (share: number, digits = 0) => `${(100 * share).toFixed(digits)}%`;

export const count = (n: number, noun: string, plural = `${noun}s`) =>
  `${whole.format(n)} ${n === 1 ? noun : plural}`;

export const listing = (items: string[]) => new Intl.ListFormat("en-GB").format(items);

export const when = (time: string) => moment.format(new Date(time));

export function bytes(size: number) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${(size / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}
