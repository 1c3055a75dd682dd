export const seconds = (value) => `${value.toFixed(1)} s`;
export const megabytes = (value) => `${Math.round(value)} MB`;
export const times = (ratio) => `${ratio.toFixed(1)}x`;

/** As Markdown, ready for the docs. */
export function printTable(title, rows) {
  if (rows.length === 0) return;
  const header = Object.keys(rows[0]);
  const lines = [
    header,
    header.map(() => '---'),
    ...rows.map((row) => header.map((key) => row[key] ?? '')),
  ];
  console.log(`\n${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}
