export const BAR_COLOURS = {
  base: "rgba(128, 138, 155, 0.4)",
  focus: "var(--mantine-color-atlas-6)",
};

interface Props {
  /** For each bin, the share of the rows in focus and of the rows that they are compared with. */
  bins: { title: string; focus: number; base: number }[];
  width: number;
  /** Room is left for at least this many bins, so that a few do not become slabs. */
  slots?: number;
}

/** A small histogram of some rows in colour, over that of others in grey. */
export function ShareBars({ bins, width, slots = 1 }: Props) {
  const top = Math.max(...bins.flatMap(({ focus, base }) => [focus, base])) || 1;
  const bar = (share: number) => ({ y: 1 - share / top, height: share / top });
  return (
    <svg
      width={width}
      height={30}
      viewBox={`0 0 ${Math.max(bins.length, slots)} 1`}
      preserveAspectRatio="none"
      aria-hidden
      style={{ display: "block", flex: "none" }}
    >
      {bins.map(({ title, focus, base }, x) => (
        <g key={x}>
          <title>{title}</title>
          <rect x={x + 0.05} width={0.9} {...bar(base)} fill={BAR_COLOURS.base} />
          <rect x={x + 0.25} width={0.5} {...bar(focus)} fill={BAR_COLOURS.focus} />
        </g>
      ))}
    </svg>
  );
}
