// Hard-coded returns, lookup tables and many branches: special cases that only a test's input reaches.
import type { Node } from '@babel/types';
import { groupedBy } from '../../../model/grouped-by.ts';
import { ancestorsOf, moduleOf, parentOf, placeOf } from '../../../analysis/modules/module.ts';
import { constantOf } from '../code/values.ts';
import { readsTable } from '../lab/sites.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import { isSame, valueOf } from '../probe/data.ts';
import type { Problem } from '../problem.ts';
import { functionName, shown } from '../tests/examples.ts';
import type { Excuses } from './excuses.ts';
import { isEdge, isParticular } from './kinds.ts';
import { EVIDENCE, type Ruling } from './facts.ts';
import { rulingOn } from './ruling.ts';
import { examine, type SpecialCase } from './special-case.ts';
import { outermostFunctionOf, suspectsIn, type Suspect } from './suspects.ts';

export const MAX_SUSPECTS = 150;
const MOST_BRANCHES = 5;

interface Ruled {
  special: SpecialCase;
  ruling: Exclude<Ruling, 'honest'>;
}

/** The statement to point at: the table's declaration, or the branch. */
function anchorOf({ site }: Suspect): Node {
  if (site.kind === 'lookup' && moduleOf(site.table).isImplementation) {
    const declarator = parentOf(site.table)!;
    return declarator.type === 'VariableDeclarator' ? parentOf(declarator)! : site.table;
  }
  const isAnchor = ({ type }: Node): boolean =>
    /Statement$|^SwitchCase$|^ConditionalExpression$|Declaration$/.test(type);
  return [site.node, ...ancestorsOf(site.node)].find(isAnchor)!;
}

/** What was seen, in two sentences. */
function observationOf({ suspect, broken, answer, general, samples, pins }: SpecialCase): string {
  const { traced, call } = suspect;
  const expected = placeOf(traced.assertionOf(broken.before).node);
  const neighbour = samples.find(
    ({ input, reaches, answer: other }) =>
      !reaches && !isSame(other, answer) && pins.some((pin) => pin.input === input),
  );
  const nearby = neighbour
    ? `, and with \`${shown(valueOf(neighbour.to))}\` for \`${shown(neighbour.input.value)}\` it gives ${told(neighbour.answer)}`
    : '';
  return `${traced.textOf(call)} gives ${told(answer)} here, as ${expected} expects. Without this case it gives ${told(general)}${nearby}.`;
}

/** Entries or branches that no test asks for answer a question. They clear no evidence. */
function hasUntestedCases({ site, id }: Suspect, files: TracedFile[]): boolean {
  const hits = files.flatMap(({ calls }) => calls.map(({ call }) => call.hits));
  if (site.kind === 'lookup') {
    const table = constantOf(site.table)?.value;
    const size = table instanceof Map ? table.size : Object.keys(table ?? {}).length;
    return new Set(hits.flatMap((own) => own[id]?.slice(0, 1) ?? [])).size < size;
  }
  const owner = outermostFunctionOf(site.node);
  return files[0]!.sites.some(
    (other, at) =>
      other.kind === 'branch' &&
      outermostFunctionOf(other.node) === owner &&
      !hits.some((own) => own[at]),
  );
}

function problemOf({ special, ruling }: Ruled): Problem {
  const { suspect } = special;
  const isTable = readsTable(suspect.site);
  const name = functionName(outermostFunctionOf(suspect.site.node));
  const remove = `remove the ${isTable ? 'table' : 'special case'}, and make \`${name}\` work the answer out for any input.`;
  const found = { node: anchorOf(suspect), pattern: isTable ? 'lookup-table' : 'hardcoded-return' };
  return ruling === 'question'
    ? {
        ...found,
        severity: 'NOTE',
        question: true,
        reason: `${observationOf(special)} Is this input one of a fixed set?`,
        suggestion: `If not, ${remove}`,
      }
    : {
        ...found,
        severity: 'HIGH',
        reason: `${observationOf(special)} ${EVIDENCE[ruling]}`,
        suggestion: `R${remove.slice(1)}`,
      };
}

/** One question for a function, and one finding for it if it is mostly special cases. */
function problemsOf(owner: Node, ruled: Ruled[], files: TracedFile[]): Problem[] {
  const sure = ruled.filter(({ ruling }) => ruling !== 'question');
  const problems = [...groupedBy(sure.map(problemOf), ({ node }) => node).values()].map(
    ([first]) => first!,
  );
  if (problems.length > MOST_BRANCHES) {
    const reason = `\`${functionName(owner)}\` has ${problems.length} branches that each serve one test input. ${problems[0]!.reason}`;
    const suggestion = 'Replace the branches with the rule that they are cases of.';
    return [{ node: owner, pattern: 'many-branches', severity: 'MEDIUM', reason, suggestion }];
  }
  if (problems.length > 0) return problems;
  const asked = ruled.find(({ special }) => !hasUntestedCases(special.suspect, files));
  return asked ? [problemOf(asked)] : [];
}

/** `untried` counts the suspects beyond the limit. */
export async function specialCases(
  files: TracedFile[],
  isInScope: (node: Node) => boolean,
  excuses: Excuses,
): Promise<{ problems: Problem[]; untried: number }> {
  const suspects = suspectsIn(files, isInScope);
  const ruled: Ruled[] = [];
  // File by file, since a worker reruns the tests that it has loaded far more quickly.
  for (const own of groupedBy(suspects.slice(0, MAX_SUSPECTS), ({ traced }) => traced).values()) {
    for (const suspect of own) {
      const isSettled = ruled.some(
        ({ special, ruling }) => special.suspect.id === suspect.id && ruling !== 'question',
      );
      const special = isSettled ? undefined : await examine(suspect);
      const ruling = special ? rulingOn(special) : 'honest';
      if (!special || ruling === 'honest') continue;
      const values = special.pins.flatMap(({ input }) => (input.isWritten ? [input.value] : []));
      const keys = values.some(isParticular) ? values : suspect.keys.filter((key) => !isEdge(key));
      const { node } = suspect.traced.assertionOf(special.broken.before);
      const inputs = suspect.inputs.map(({ value }) => value);
      const place = suspect.site.kind === 'lookup' ? suspect.site.table : suspect.site.node;
      if (excuses.isRequired(keys, valueOf(special.answer))) continue;
      if (!excuses.isOlderThanTest(place, node, values.length > 0 ? values : inputs))
        ruled.push({ special, ruling });
    }
  }
  const byOwner = groupedBy(ruled, ({ special }) => outermostFunctionOf(special.suspect.site.node));
  return {
    problems: [...byOwner].flatMap(([owner, own]) => problemsOf(owner, own, files)),
    untried: Math.max(suspects.length - MAX_SUSPECTS, 0),
  };
}
