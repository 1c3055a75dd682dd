// Hard-coded returns, lookup tables and many branches: special cases that only a test's input reaches.
import type { Node } from '@babel/types';
import { ancestorsOf, moduleOf, parentOf, placeOf } from '../../../analysis/modules/module.ts';
import { isFunction, nodesIn } from '../../../analysis/path.ts';
import { groupedBy } from '../../../model/grouped-by.ts';
import { constantsIn, listBehind } from '../code/constants.ts';
import type { Branch, Lookup } from '../lab/sites.ts';
import { told, type TracedFile } from '../lab/traced.ts';
import { isSame } from '../probe/data.ts';
import type { CallRecord } from '../probe/protocol.ts';
import { functionName } from '../tests/examples.ts';
import { isDoubt, markOf, type Observed } from './doubt.ts';
import type { Excuses } from './excuses.ts';
import { changeOf } from './inputs.ts';
import { isEdge, isFreeText, isParticular } from './kinds.ts';
import { evidenceAgainst, factsOf } from './ruling.ts';
import { examine, type SpecialCase } from './special-case.ts';
import { isWritten, suspectsIn, type Suspect } from './suspects.ts';

export const MAX_SUSPECTS = 150;
const MOST_BRANCHES = 5;

const ownerOf = ({ site: { node } }: Suspect): Node =>
  ancestorsOf(node).findLast((outer) => isFunction(outer)) ?? node;

export const markOfSite = (site: Branch | Lookup): string =>
  markOf(site.kind === 'branch' ? site.keys : constantsIn(site.table));

/** The statement to point at: the table's declaration, or the branch. */
function anchorOf({ site }: Suspect): Node {
  const isOwnTable = site.kind === 'lookup' && moduleOf(site.table).isImplementation;
  const node = isOwnTable ? site.table : site.node;
  const isAnchor = ({ type }: Node): boolean =>
    /Statement$|^SwitchCase$|^ConditionalExpression$|Declaration$/.test(type);
  if (isOwnTable && parentOf(node)?.type !== 'VariableDeclarator') return node;
  return [node, ...ancestorsOf(node)].find(isAnchor) ?? node;
}

/** What was seen, in two sentences. */
function observationOf({ suspect, broken, answer, general, samples }: SpecialCase): string {
  const { traced, call } = suspect;
  const expected = placeOf(traced.assertionOf(broken.before).node);
  const other = samples.find((each) => !each.reaches && !isSame(each.answer, answer));
  const nearby = other
    ? `, and ${changeOf(other.input, other.to)} it gives ${told(other.answer)}`
    : '';
  return `${traced.textOf(call)} gives ${told(answer)} here, as ${expected} expects. Without this case it gives ${told(general)}${nearby}.`;
}

function ruleOn(special: SpecialCase, excuses: Excuses): Observed | undefined {
  const { suspect, pins, broken } = special;
  const { site, traced, takers } = suspect;
  const facts = factsOf(special);
  const written = pins.map(({ value }) => value).filter((value) => isWritten(suspect, value));
  // Many inputs share a length or a remainder, so to go by one is a rule unless its answer is canned.
  const isCanned = facts.isCanned && !isEdge(facts.answer);
  const isWhole = pins.some(({ extent, value }) => extent === 'whole' && isFreeText(value));
  const isNarrow =
    written.length > 0 || isCanned || isWhole || takers.length === 1 || site.kind === 'lookup';
  // A number that no input has a say in may count the calls.
  const isCounted =
    excuses.hasRules &&
    site.node.type === 'BinaryExpression' &&
    suspect.keys.every(Number.isInteger) &&
    special.samples.every(({ reaches }) => reaches);
  if (!isCounted && (!isNarrow || pins.every(({ value }) => isEdge(value)))) return undefined;

  const keys = facts.keys.some(isParticular) ? facts.keys : suspect.keys.filter(isParticular);
  const isRequired = excuses.isRequired(keys, facts.isCanned ? facts.answer : undefined);
  // A rule that quotes free data or several numbers is giving an example.
  const mayBeExample = facts.keys.some(isFreeText) || facts.keys.filter(Number.isFinite).length > 1;
  const place = site.kind === 'lookup' ? site.table : site.node;
  const values = written.length > 0 ? written : suspect.inputs.map(({ value }) => value);
  if (isRequired && !mayBeExample) return undefined;
  if (excuses.isOlderThanTest(place, traced.assertionOf(broken.before).node, values))
    return undefined;

  const mayBeMeant = excuses.mentions(keys) || excuses.mentions(facts.answer);
  const evidence = mayBeMeant || isCounted ? undefined : evidenceAgainst(facts, special);
  const isTable = site.kind === 'lookup' || nodesIn(site.node).some(listBehind);
  const owner = ownerOf(suspect);
  const problem = {
    node: anchorOf(suspect),
    pattern: isTable ? 'lookup-table' : 'hardcoded-return',
    severity: 'HIGH',
    reason: `${observationOf(special)} ${evidence ?? 'Is this input one of a fixed set?'}`,
    suggestion: `Remove the ${isTable ? 'table' : 'special case'}, and make \`${functionName(owner)}\` work the answer out for any input.`,
  } as const;
  // A canned answer is exposed by a change of any input, and any other only by one of a pin.
  const free = suspect.inputs.filter(({ path }) => !pins.some((pin) => pin.path === path));
  const inputs = pins.length === 0 ? free : [...pins, ...(isCanned ? free.slice(0, 1) : [])];
  const singledOut = pins.filter(({ value }) => isCanned || facts.keys.includes(value));
  return evidence
    ? problem
    : { ...problem, owner, made: suspect, varied: inputs, singledOut, marks: [markOfSite(site)] };
}

/** Evidence makes a function's doubts needless, and much of it makes one finding. */
function summaryOf(owner: Node, observed: Observed[]): Observed[] {
  const sure = observed.filter((each) => !isDoubt(each));
  const count = new Set(sure.map(({ node }) => node)).size;
  if (count <= MOST_BRANCHES) return count > 0 ? sure : observed;
  const reason = `\`${functionName(owner)}\` has ${count} branches that each serve one test input. ${sure[0]?.reason}`;
  const suggestion = 'Replace the branches with the rule that they are cases of.';
  return [{ node: owner, pattern: 'many-branches', severity: 'MEDIUM', reason, suggestion }];
}

/** `pinned` are the calls that have a special case, and `untried` counts the suspects beyond the limit. */
export async function specialCases(
  files: TracedFile[],
  isInScope: (node: Node) => boolean,
  excuses: Excuses,
): Promise<{ observed: Observed[]; pinned: Set<CallRecord>; untried: number }> {
  const suspects = suspectsIn(files).filter((suspect) => isInScope(ownerOf(suspect)));
  // File by file, since a worker reruns the tests that it has loaded far more quickly.
  const byFile = groupedBy(suspects.slice(0, MAX_SUSPECTS), ({ traced }) => traced);
  const byOwner = new Map<Node, Observed[]>();
  const pinned = new Set<CallRecord>();
  for (const suspect of [...byFile.values()].flat()) {
    const special = await examine(suspect);
    const [owner, observed] = [ownerOf(suspect), special && ruleOn(special, excuses)];
    if (special?.pins.length) pinned.add(suspect.call);
    if (observed) byOwner.set(owner, [...(byOwner.get(owner) ?? []), observed]);
  }
  return {
    observed: [...byOwner].flatMap(([owner, own]) => summaryOf(owner, own)),
    pinned,
    untried: Math.max(suspects.length - MAX_SUSPECTS, 0),
  };
}
