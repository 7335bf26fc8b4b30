const whole = new Intl.NumberFormat("en");
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const scientific = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 4,
  notation: "scientific",
});
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Four significant digits, but never fewer than the whole part has. */
export function number(value: number) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size && size < 1e-4)) return scientific.format(value).toLowerCase();
  return size >= 1000 ? whole.format(Math.round(value)) : significant.format(value);
}

/** In whole percents, a share that is nearly none or nearly all gets digits to show by how much. */
export function percent(share: number, digits = 0) {
  const margin = Math.min(share, 1 - share);
  if (digits || margin >= 0.01 || margin < 1e-7) return `${(100 * share).toFixed(digits)}%`;
  return `${Number((100 * share).toFixed(1 - Math.floor(Math.log10(100 * margin))))}%`;
}

/** A figure with the class that it is about. A class such as 1 is quoted, or it joins the figure. */
export function withClass(figure: string, label: string | null) {
  if (!label) return figure;
  return /^\p{L}/u.test(label) ? `${figure} ${label}` : `${figure} “${label}”`;
}

export const count = (n: number, noun: string) => `${whole.format(n)} ${noun}${n === 1 ? "" : "s"}`;

/** “a, b and c”, or past `most` items “a, b and 7 more”. */
export function listing(items: string[], most = Infinity) {
  const more = items.length - most;
  const named = more > 1 ? [...items.slice(0, most), `${whole.format(more)} more`] : items;
  return new Intl.ListFormat("en-GB").format(named);
}

/** A text's width in Latin letters. East Asian characters and emoji take two. */
export const widthOf = (text: string) =>
  text.length + (text.match(/[\u2e80-\ud7a3\uff01-\uff60]/g)?.length ?? 0);

/** Cut a text to a width in Latin letters. */
export function shorten(text: string, width: number) {
  if (widthOf(text) <= width) return text;
  let kept = "";
  for (const character of text) {
    if (widthOf(kept + character) >= width) break;
    kept += character;
  }
  return `${kept}…`;
}

export const when = (time: string) => moment.format(new Date(time));

export function bytes(size: number) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${(size / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}
