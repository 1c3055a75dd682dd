const CONTEXT = 3;
/** So many equal lines in a row end a change. */
const ANCHOR = 3;

/** How many lines to skip on each side until the two agree again. */
function resumption(before: string[], after: string[], from: number, to: number): [number, number] {
  const agree = (removed: number, added: number): boolean =>
    from + removed <= before.length &&
    to + added <= after.length &&
    Array.from({ length: ANCHOR }).every(
      (_, it) => before[from + removed + it] === after[to + added + it],
    );
  // A new test has lines in common with its neighbours, and is still best shown as all new.
  for (let added = 1; added <= after.length - to - (before.length - from); added++)
    if (agree(0, added)) return [0, added];
  for (let total = 1; ; total++)
    for (let removed = 0; removed <= total; removed++)
      if (agree(removed, total - removed)) return [removed, total - removed];
}

/** A unified diff's hunks. It suits texts that differ in a few short stretches. */
export function unifiedDiff(oldText: string, newText: string): string[] {
  const [before, after] = [oldText, newText].map((text) =>
    text ? text.replace(/^\uFEFF|\r?\n$/g, '').split(/\r?\n/) : [],
  ) as [string[], string[]];
  const lines: { text: string; from: number; to: number }[] = [];
  for (let [from, to] = [0, 0]; from < before.length || to < after.length;) {
    if (before[from] === after[to]) {
      lines.push({ text: ` ${before[from]}`, from: from++, to: to++ });
      continue;
    }
    const [removed, added] = resumption(before, after, from, to);
    for (const [lastFrom, lastTo] = [from + removed, to + added]; from < lastFrom || to < lastTo;) {
      // Within a change, a line that stays is still shown as one.
      const stays = from < lastFrom && after.slice(to, lastTo).includes(before[from]!);
      if (stays && before[from] === after[to])
        lines.push({ text: ` ${before[from]}`, from: from++, to: to++ });
      else if (from < lastFrom && !stays)
        lines.push({ text: `-${before[from]}`, from: from++, to });
      else lines.push({ text: `+${after[to]}`, from, to: to++ });
    }
  }
  const isShown = (position: number): boolean =>
    lines
      .slice(Math.max(0, position - CONTEXT), position + CONTEXT + 1)
      .some(({ text }) => text[0] !== ' ');
  const hunks: (typeof lines)[] = [];
  for (const [position, line] of lines.entries())
    if (isShown(position)) {
      if (position === 0 || !isShown(position - 1)) hunks.push([]);
      hunks.at(-1)!.push(line);
    }
  return hunks.flatMap((hunk) => {
    const range = (start: number, without: string): string => {
      const count = hunk.filter(({ text }) => text[0] !== without).length;
      return `${start + Math.sign(count)},${count}`;
    };
    return [
      `@@ -${range(hunk[0]!.from, '+')} +${range(hunk[0]!.to, '-')} @@`,
      ...hunk.map(({ text }) => text),
    ];
  });
}
