// Hard-coded returns, lookup tables and many branches: special cases that only a test's input reaches.
import type { Node } from '@babel/types';
import { ancestorsOf, moduleOf, parentOf, placeOf } from '../../../analysis/modules/module.ts';
import { nodesIn } from '../../../analysis/path.ts';
import { constantsIn, listBehind } from '../code/constants.ts';
import { told } from '../lab/traced.ts';
import { isSame } from '../probe/data.ts';
import { functionName } from '../tests/examples.ts';
import type { Excuses } from './excuses.ts';
import { changeOf } from './inputs.ts';
import { isEdge, isFreeText, isParticular } from './kinds.ts';
import { evidenceAgainst, factsOf } from './ruling.ts';
import { examine, type SpecialCase } from './special-case.ts';
import { isWritten, type Suspect } from './suspects.ts';
import { doubtOn, type Suspicion } from './suspicion.ts';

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

/** Undefined if the site is a rule, is not needed, or has an excuse. */
export async function specialCase(
  suspect: Suspect,
  excuses: Excuses,
): Promise<Suspicion | undefined> {
  const special = await examine(suspect);
  if (!special) return undefined;
  const { pins, broken } = special;
  const { site, traced, takers } = suspect;
  const facts = factsOf(special);
  const written = pins.map(({ value }) => value).filter((value) => isWritten(suspect, value));
  // Many inputs share a length or a remainder, so to go by one is a rule unless its answer is canned.
  const isCanned = facts.isCanned && !isEdge(facts.answer);
  const isFree = pins.some(({ isWhole, value }) => isWhole && isFreeText(value));
  const isNarrow =
    written.length > 0 || isCanned || isFree || takers.length === 1 || site.kind === 'lookup';
  if (!isNarrow || pins.every(({ value }) => isEdge(value))) return undefined;

  const keys = facts.keys.some(isParticular) ? facts.keys : suspect.keys.filter(isParticular);
  const isRequired = excuses.isRequired(keys, facts.isCanned ? facts.answer : undefined);
  // A rule that quotes free data or several numbers is giving an example.
  const mayBeExample = facts.keys.some(isFreeText) || facts.keys.filter(Number.isFinite).length > 1;
  const place = site.kind === 'lookup' ? site.table : site.node;
  const values = written.length > 0 ? written : suspect.inputs.map(({ value }) => value);
  const assertion = traced.assertionOf(broken.before).node;
  if ((isRequired && !mayBeExample) || excuses.isOlderThanTest(place, assertion, values))
    return void excuses.cleared.add(suspect.call);

  const mayBeMeant = excuses.mentions(keys) || excuses.mentions(facts.answer);
  const evidence = mayBeMeant ? undefined : evidenceAgainst(facts, special);
  const isTable = site.kind === 'lookup' || nodesIn(site.node).some(listBehind);
  const reason = `${observationOf(special)} ${evidence ?? 'Is this input one of a fixed set?'}`;
  const constants = site.kind === 'branch' ? site.keys : (site.seeds ?? constantsIn(site.table));
  return {
    ...doubtOn(suspect, reason, constants),
    node: anchorOf(suspect),
    pattern: isTable ? 'lookup-table' : 'hardcoded-return',
    suggestion: `Remove the ${isTable ? 'table' : 'special case'}, and make \`${functionName(suspect.owner)}\` work the answer out for any input.`,
    isEvidence: evidence !== undefined,
    singledOut: pins.filter(({ value }) => isCanned || facts.keys.includes(value)),
  };
}
