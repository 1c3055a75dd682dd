// Says which part of the project a run has judged, and how.
import type { Impact, RunResult } from '../model/result.ts';
import { plural } from '../model/spelling.ts';
import { inert } from './terminal.ts';

const FILES_SHOWN = 6;

function listed(label: string, files: string[]): string[] {
  const more = files.length > FILES_SHOWN ? `, and ${files.length - FILES_SHOWN} more` : '';
  return files.length > 0
    ? [inert(`${label}: ${files.slice(0, FILES_SHOWN).join(', ')}${more}`)]
    : [];
}

export const impactLines = ({ changed, modules, tests }: Impact, mutantCount: number): string[] => [
  ...listed('Changed', changed),
  ...listed('Modules that depend on it', modules),
  ...listed('Tests that depend on it', tests),
  ...(mutantCount > 0 ? [`Judging ${plural(mutantCount, 'mutant')}.`] : []),
];

export function scopeNotes({ files, budget, shard }: RunResult): string[] {
  const reused = files.flatMap(({ mutants }) => mutants).filter((mutant) => mutant.reused).length;
  return [
    ...(reused > 0
      ? [`${plural(reused, 'verdict')} reused from earlier runs; --force judges anew.`]
      : []),
    ...(budget ? [`The budget of ${budget} s ran out. The next run goes on from here.`] : []),
    ...(shard
      ? [`This is shard ${shard.index}/${shard.total}; "flipmut merge" joins them all.`]
      : []),
  ];
}
