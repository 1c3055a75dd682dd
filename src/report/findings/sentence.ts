// Says what is untested, in terms of the code rather than of the mutant.
import type { Node } from '@babel/types';
import { guardOf } from '../../analysis/guards.ts';
import { declaredName } from '../../mutate/surroundings.ts';
import { calleeName, isCall, isComparison, isMember } from '../../analysis/nodes.ts';
import { closest, isFunction, type Path } from '../../analysis/path.ts';
import { textOf } from '../../analysis/text.ts';
import { emptiesFunction } from './branches.ts';
import type { Gap } from './severity.ts';
import { quote } from './quote.ts';
import type { Site } from './sites.ts';
import { regionOf, runsOnLoad } from './structure.ts';

type Quoter = (node: Node) => string;

function functionAround(path: Path): string {
  const owner = closest(path, ({ node }) => isFunction(node));
  const name = owner && declaredName(owner);
  const taker = owner?.key === 'arguments' && calleeName(owner.parent!.node);
  if (!name && taker) return `the callback of ${quote(taker)}`;
  if (!name || name === 'default') return 'this function';
  const holder = name === 'constructor' && owner.parent?.parent;
  return quote(holder ? `new ${declaredName(holder) ?? 'this'}` : name);
}

function branchAt(path: Path, code: Quoter): string {
  const region = regionOf(path)!;
  const { node } = region;
  if (node.type === 'SwitchCase')
    return node.test ? `the case ${code(node.test)}` : 'the `default` case';
  const guard = guardOf(region);
  return guard ? `the branch where ${code(guard.test)} is ${guard.value}` : 'this block';
}

function aboutUnreached({ sites, unentered }: Gap, code: Quoter): string {
  if (sites.some(({ path }) => runsOnLoad(path))) return 'No test loads this file.';
  if (unentered) {
    if (isFunction(unentered.node)) return `No test calls ${functionAround(unentered)}.`;
    if (unentered.node.type === 'CatchClause') return 'No test makes this `try` block throw.';
    const guard = guardOf(unentered);
    if (guard) return `No test makes ${code(guard.test)} ${guard.value}.`;
    if (unentered.node.type === 'SwitchCase')
      return `No test reaches ${branchAt(unentered, code)}.`;
  }
  const first = sites[0]!.mutant.location.start.line;
  const last = sites.reduce((line, { mutant }) => Math.max(line, mutant.location.end.line), first);
  return `No test reaches ${first === last ? 'this code' : `lines ${first} to ${last}`}.`;
}

function aboutSurvivor(site: Site, source: string, code: Quoter): string {
  const { mutant, path, start, end } = site;
  if (emptiesFunction(site)) return `No test notices when ${functionAround(path)} does nothing.`;
  const { node } = path;
  const original = quote(source.slice(start, end).replace(/;$/, ''));
  const replacement = mutant.replacement.replace(/^[\s;]+|[\s;]+$/g, '');
  const whenChanged = `when ${original} becomes ${quote(replacement)}`;
  switch (mutant.operator) {
    case 'comparison-boundary':
      if (!isComparison(node)) break;
      return `No test checks the case where ${code(node.left)} equals ${code(node.right)}.`;
    case 'comparison':
    case 'invert-condition':
      return `No test notices when ${code(node)} is inverted.`;
    case 'force-condition':
      return `No test depends on ${original} being ${replacement === 'true' ? 'false' : 'true'}.`;
    case 'logical-operator':
      if (node.type !== 'LogicalExpression') break;
      return node.operator === '??'
        ? `No test checks the choice between ${code(node.left)} and ${code(node.right)}.`
        : `No test checks a case where only one of ${code(node.left)} and ${code(node.right)} holds.`;
    case 'optional-chaining':
      if (!isMember(node) && !isCall(node)) break;
      return `No test checks the case where ${code(isCall(node) ? node.callee : node.object)} is null or undefined.`;
    case 'empty-branch':
    case 'empty-case':
      return `No test checks the effect of ${branchAt(path, code)}.`;
    case 'empty-block':
      return 'No test checks the effect of this block.';
    case 'remove-statement':
    case 'remove-call':
      return `No test checks the effect of ${original}.`;
    case 'early-return':
      return `No test depends on ${functionAround(path)} stopping at ${original}.`;
    case 'return-value':
      return `No test notices when ${functionAround(path)} returns ${quote(replacement)} here.`;
    case 'return-offset':
      return `No test notices when ${functionAround(path)} returns one too many here.`;
    case 'remove-throw':
      return `No test expects the error from ${original}.`;
    case 'escape-try':
      return 'No test checks that the error is caught here.';
    case 'narrow-catch':
      return 'No test checks which kinds of error are caught here.';
    case 'swallow-error':
      return 'No test checks what this error handler does.';
    case 'drop-await':
      return `No test depends on the wait in ${original}.`;
    case 'regex':
      return `No test has a text that tells ${original} from ${quote(replacement)}.`;
    case 'string-literal':
    case 'array-literal':
    case 'object-literal':
      return `No test depends on the content of ${original}.`;
  }
  // An operator alone says little, so name the expression that it is in.
  const isToken = textOf(source, node).length > end - start && node.type !== 'Program';
  return `No test notices ${whenChanged}${isToken ? ` in ${code(node)}` : ''}.`;
}

export function sentenceOf(gap: Gap, source: string): string {
  const code: Quoter = (node) => quote(textOf(source, node));
  const lead = gap.sites[0]!;
  return lead.mutant.status === 'NoCoverage'
    ? aboutUnreached(gap, code)
    : aboutSurvivor(lead, source, code);
}
