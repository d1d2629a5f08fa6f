const KEPT = { latest: 3, days: 7, ofOtherKinds: 5 };

/** Of backups with the newest first, those that need not be kept. */
export function expired<Each extends { kind: string; createdAt: string }>(backups: Each[]): Each[] {
  const days = new Set<string>();
  const seen = new Map<string, number>();
  return backups.filter(({ kind, createdAt }) => {
    const newer = seen.get(kind) ?? 0;
    seen.set(kind, newer + 1);
    if (kind !== 'routine') return newer >= KEPT.ofOtherKinds;

    const day = new Date(createdAt).toDateString();
    const lastOfDay = !days.has(day);
    days.add(day);
    return newer >= KEPT.latest && !(lastOfDay && days.size <= KEPT.days);
  });
}
