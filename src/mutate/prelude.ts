import type { Program } from '@babel/types';
import { isComponent, rawBlocksOf, scriptBlocksOf, type RawBlock } from '../analysis/components.ts';
import type { Edit } from '../model/mutant.ts';

/** Gives the edit that puts statements in front of a file's own. */
export type Prelude = (code: string) => Edit;

export const preludeAt =
  (start: number, before = '', after = ''): Prelude =>
  (code) => ({ start, end: start, text: before + code + after });

/** Vue takes no script beside one that is in another file or language. */
export const hasForeignScript = (file: string, source: string): boolean =>
  file.endsWith('.vue') &&
  rawBlocksOf(file, source).some(({ name }) => name === 'script') &&
  scriptBlocksOf(file, source).every(({ attributes }) => attributes.has('src'));

export function preludeOf(file: string, source: string, { body: [first] }: Program): Prelude {
  if (!isComponent(file)) return preludeAt(first?.start ?? source.length);
  const blocks = scriptBlocksOf(file, source).filter(({ attributes }) => !attributes.has('src'));
  const runsOnLoad = ({ attributes }: RawBlock): boolean =>
    file.endsWith('.vue')
      ? !attributes.has('setup')
      : attributes.has('module') || attributes.has('context');
  const block = blocks.find(runsOnLoad) ?? blocks[0];
  if (block) return preludeAt(block.start);
  const exported = file.endsWith('.vue') ? 'export default {};' : '';
  return preludeAt(source.length, '<script>', `${exported}</script>`);
}
