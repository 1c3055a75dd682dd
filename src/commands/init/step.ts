import fs from 'node:fs';
import path from 'node:path';

export const firstExisting = (root: string, names: string[]): string | undefined =>
  names.map((name) => path.join(root, name)).find((file) => fs.existsSync(file));

export const lineBreakOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
