// Moves an approved proposal into the project.
import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { FlipmutError } from '../../model/errors.ts';
import { isWithin } from '../../model/paths.ts';
import { changeDetector, updateState, type Proposal } from '../../store/suggestions.ts';
import { nextName } from './write/destination.ts';
import { formatterFor } from './write/formatter.ts';
import { newFile, withTests } from './write/test-file.ts';

/** Why a proposal can no longer be accepted, if that is so. */
export function objectionTo(proposal: Proposal, root: string): string | undefined {
  const changed = changeDetector(root)(proposal);
  return changed && `${changed} has changed since it was proven`;
}

function forget(root: string, { id }: Proposal): void {
  updateState(root, (state) => (state.proposals = state.proposals.filter((it) => it.id !== id)));
}

/** Adds the test to its file, or where it does not fit there to a new one. Returns that file. */
export async function accept(proposal: Proposal, root: string): Promise<string> {
  for (let { file } = proposal; ; file = nextName(file)) {
    const absolute = path.join(root, file);
    if (!isWithin(root, absolute))
      throw new FlipmutError(
        `Proposal ${proposal.id} names ${file}, which is outside the project. Reject it with "flipmut accept --reject ${proposal.id}".`,
      );
    const format = await formatterFor(root, file);
    const stats = fs.lstatSync(absolute, { throwIfNoEntry: false });
    if (!stats) {
      fs.mkdirSync(path.dirname(absolute), { recursive: true });
      fs.writeFileSync(absolute, await newFile([proposal], format), { flag: 'wx' });
    } else {
      if (!stats.isFile()) continue;
      const text = fs.readFileSync(absolute, 'utf8');
      // It is there already if an earlier `accept` was cut short before it could say so.
      if (!text.includes(proposal.test)) {
        const extended = await withTests(file, text, [proposal], 'last', format);
        if (extended === undefined) continue;
        writeFileAtomic.sync(absolute, extended);
      }
    }
    forget(root, proposal);
    return file;
  }
}

/** Its mutants get no other proposal until their code changes. */
export function reject(proposal: Proposal, root: string): void {
  const { id, kills, sources: all } = proposal;
  const own = Object.entries(all).filter(([file]) => kills.some((kill) => kill.file === file));
  updateState(root, (state) => {
    state.proposals = state.proposals.filter((it) => it.id !== id);
    state.rejections.push({
      id,
      mutants: kills.map((kill) => kill.id),
      sources: Object.fromEntries(own),
    });
  });
}
