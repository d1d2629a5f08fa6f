const EYES = [
  'M11 13v3M21 13v3',
  'M9 15q2-3 4 0M19 15q2-3 4 0',
  'M9.5 14.5h3M19.5 14.5h3',
  'M11 13v3M19 15q2-2 4 0',
  'M11 14.5v.1M21 14.5v.1M8.5 10.5h4M19.5 10.5h4',
];
const MOUTHS = [
  'M11 21q5 4 10 0',
  'M12.5 22h7',
  'M13 22q4 2 7-1',
  'M14.5 22h3',
  'M11 21.5l2.5 1.5 2.5-1.5 2.5 1.5 2.5-1.5',
];

/** A face drawn from the agent's id, so that it is the same in every window, for good. */
export function Portrait({ id }: { id: string }) {
  const part = (at: number) => Number.parseInt(id.slice(at, at + 3), 16) || 0;
  const hue = part(0) % 360;

  return (
    <svg class="portrait" viewBox="0 0 32 32" aria-hidden="true">
      <rect width="32" height="32" rx={part(3) % 2 ? 16 : 9} fill={`oklch(0.8 0.1 ${hue})`} />
      <path
        d={`${EYES[part(5) % EYES.length]}${MOUTHS[part(9) % MOUTHS.length]}`}
        stroke={`oklch(0.3 0.07 ${hue})`}
        stroke-width="2.2"
        stroke-linecap="round"
        stroke-linejoin="round"
        fill="none"
      />
    </svg>
  );
}
