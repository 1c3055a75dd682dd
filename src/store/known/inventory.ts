// Every mutant that a source has, whichever operators, lines or sample a run has chosen.
import type { Node } from '@babel/types';
import { cached } from '../../model/memoized.ts';
import type { Location } from '../../model/mutant.ts';
import { instrument, Numbering } from '../../mutate/instrument.ts';
import { codeWithOtherBraces, soleStatementOf } from './braces.ts';
import { identityOf, type Identity } from './identity.ts';

const MAX_SNIPPET = 40;

export interface Identified extends Identity {
  id: string;
  file: string;
  functionName: string;
  location: Location;
  replacement: string;
  /** Names the mutant within its file, in a list that is committed. */
  key: string;
  /** The edit in words, for the readers of a committed list. */
  description: string;
  /** The mutant's `code` from before its branch gained or lost braces. */
  otherCode?: string;
  /** The id of a mutant that makes the same program: a block's, and its one statement's. */
  twin?: string;
}

function snippet(text: string): string {
  const letters = [...text.slice(0, 10 * MAX_SNIPPET).replace(/\s+/g, ' ')];
  const shown = letters.slice(0, MAX_SNIPPET).join('').trim();
  return letters.length > MAX_SNIPPET ? `${shown}…` : shown;
}

/** Returns a function that says how often it has been given a name, this time included. */
function counter(): (name: string) => number {
  const counts = new Map<string, number>();
  return (name) => counts.set(name, (counts.get(name) ?? 0) + 1).get(name) ?? 1;
}

function list(root: string, file: string, source: string): Identified[] {
  const mutants: Identified[] = [];
  const variants = cached((_node: Node) => counter());
  const copies = counter();
  const emptiedBlocks = new Map<Node | undefined, Identified>();
  instrument(
    file,
    source,
    {
      root,
      selects: () => false,
      skippedNoise: [],
      onCandidate(candidate, { id, functionName, location }) {
        const { path, edit, effect, operators } = candidate;
        const operator = operators[0].name;
        // An edit's text follows the layout, so an operator's edits of a node go by their order.
        const variant = variants(path.node)(operator);
        const identity = identityOf(path, `${operator} ${variant}`);
        const name = `${functionName && `${functionName} `}${identity.code}.${identity.context}`;
        const copy = copies(name);
        const mutant: Identified = {
          ...identity,
          id,
          file,
          functionName,
          location,
          replacement: edit.text,
          key: copy > 1 ? `${name}.${copy}` : name,
          description: `${operator}: ${snippet(source.slice(edit.start, edit.end))} → ${snippet(edit.text)}`,
        };
        mutants.push(mutant);
        if (effect.kind !== 'omission') return;
        mutant.otherCode = codeWithOtherBraces(candidate);
        emptiedBlocks.set(soleStatementOf(path.node), mutant);
        const block = emptiedBlocks.get(path.node);
        if (!block) return;
        // The statement's entry covers the block, but the block's must not cover a new statement.
        [mutant.otherCode, block.otherCode, block.twin] = [block.otherCode, undefined, id];
      },
    },
    new Numbering(),
  );
  return mutants;
}

/** Watch mode would otherwise parse every file again on each save. */
const inventories = new Map<string, { source: string; mutants: Identified[] }>();

export function inventoryOf(root: string, file: string, source: string): Identified[] {
  const known = inventories.get(file);
  const mutants = known?.source === source ? known.mutants : list(root, file, source);
  inventories.set(file, { source, mutants });
  return mutants;
}
