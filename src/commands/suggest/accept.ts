// Moves an approved proposal into the project.
import fs from 'node:fs';
import path from 'node:path';
import { structuredPatch } from 'diff';
import writeFileAtomic from 'write-file-atomic';
import { digestOf } from '../../analysis/digest.ts';
import { applyEdits } from '../../analysis/text.ts';
import { FlipmutError } from '../../model/errors.ts';
import type { Edit } from '../../model/mutant.ts';
import { isWithin } from '../../model/paths.ts';
import { changeDetector, updateState, type Proposal } from '../../store/suggestions.ts';
import { nextName } from './write/destination.ts';
import { formatterFor } from './write/formatter.ts';
import { editsOf, newFile, shifted, withTest } from './write/test-file.ts';

/** Why a proposal can no longer be accepted, if that is so. */
export function objectionTo(proposal: Proposal, root: string): string | undefined {
  const changed = changeDetector(root)(proposal);
  return changed && `${changed} has changed since it was proven`;
}

/** What accepting a proposal does. `before` is absent for a new file. */
interface Change {
  file: string;
  before?: string;
  after: string;
  edits?: Edit[];
}

/** A test that does not fit into its file goes to a new one. */
async function changeOf(proposal: Proposal, root: string): Promise<Change> {
  for (let { file } = proposal; ; file = nextName(file)) {
    const absolute = path.join(root, file);
    if (!isWithin(root, absolute))
      throw new FlipmutError(
        `Proposal ${proposal.id} names ${file}, which is outside the project. Reject it with "flipmut accept --reject ${proposal.id}".`,
      );
    if (proposal.edits) {
      const before = fs.readFileSync(absolute, 'utf8');
      if (digestOf(before) !== proposal.sources[file])
        throw new FlipmutError(
          `${file} has changed since ${proposal.id} was proven. Run "flipmut suggest" again.`,
        );
      const edits = editsOf(before, [proposal]);
      return { file, before, after: applyEdits(before, edits), edits };
    }
    const stats = fs.lstatSync(absolute, { throwIfNoEntry: false });
    if (!stats) return { file, after: await newFile(proposal, await formatterFor(root, file)) };
    if (!stats.isFile()) continue;
    const before = fs.readFileSync(absolute, 'utf8');
    // The test is there already if an earlier `accept` was cut short before it could say so.
    const after = before.includes(proposal.test) ? before : withTest(file, before, proposal);
    if (after !== undefined) return { file, before, after };
  }
}

/** Line endings and a byte order mark would only clutter a diff. */
const linesOf = (text: string): string => text.replace(/^\uFEFF|\r/g, '').replace(/(?<=.)$/, '\n');

/** The unified diff that accepting a proposal would make now. */
export async function diffOf(proposal: Proposal, root: string): Promise<string[]> {
  const { file, before, after } = await changeOf(proposal, root);
  return [
    `--- ${before === undefined ? '/dev/null' : `a/${file}`}`,
    `+++ b/${file}`,
    ...structuredPatch('', '', linesOf(before ?? ''), linesOf(after), '', '', {
      context: 3,
    }).hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldLines && oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ]),
  ];
}

/** Another proposal for the same file, as it must be after a change that `accept` itself has made. */
function carriedOver(proposal: Proposal, { file, before, after, edits: made }: Change): Proposal {
  if (
    !made ||
    !proposal.edits ||
    proposal.file !== file ||
    proposal.sources[file] !== digestOf(before ?? '')
  )
    return proposal;
  const edits = proposal.edits.flatMap((edit) => shifted(edit, made) ?? []);
  if (edits.length < proposal.edits.length) return proposal;
  return { ...proposal, edits, sources: { ...proposal.sources, [file]: digestOf(after) } };
}

/** Returns the file that the proposal went to. */
export async function accept(proposal: Proposal, root: string): Promise<string> {
  const change = await changeOf(proposal, root);
  const { file, before, after } = change;
  const absolute = path.join(root, file);
  if (before === undefined) {
    fs.mkdirSync(path.dirname(absolute), { recursive: true });
    fs.writeFileSync(absolute, after, { flag: 'wx' });
  } else if (after !== before) writeFileAtomic.sync(absolute, after);
  updateState(root, (state) => {
    state.proposals = state.proposals
      .filter(({ id }) => id !== proposal.id)
      .map((it) => carriedOver(it, change));
  });
  return file;
}

/** The proposal's mutants get no other proposal until their code changes. */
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
