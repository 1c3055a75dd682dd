import type { Node } from '@babel/types';
import type { Security, Severity } from '../../model/finding.ts';
import type { Category } from '../../model/mutant.ts';
import { dottedName, isCall, propertyName } from '../../analysis/nodes.ts';
import { closest, type Path } from '../../analysis/path.ts';
import type { SecurityClassifier } from './security/classifier.ts';
import type { Site } from './sites.ts';
import { worthOf, type Evidence } from './worth.ts';

export interface RatedSite extends Site {
  severity: Severity;
  inErrorPath: boolean;
  security: Security | undefined;
  worth: number;
}

const MINOR: readonly Category[] = ['arithmetic', 'deletion', 'value'];

const isRejection = (node: Node | undefined): boolean =>
  isCall(node) && /^(?:Promise\.)?reject$/.test(dottedName(node.callee) ?? '');

function raises(node: Node | null | undefined): boolean {
  switch (node?.type) {
    case 'BlockStatement':
      return node.body.some(raises);
    case 'ReturnStatement':
      return isRejection(node.argument ?? undefined);
    case 'ExpressionStatement':
      return isRejection(node.expression);
    default:
      return node?.type === 'ThrowStatement';
  }
}

function handlesErrors({ node, key, parent }: Path): boolean {
  if (node.type === 'CatchClause' || node.type === 'ThrowStatement' || isRejection(node))
    return true;
  const owner = parent?.node;
  if (owner?.type === 'IfStatement')
    return key === 'test' ? raises(owner.consequent) || raises(owner.alternate) : raises(node);
  if (!isCall(owner)) return false;
  const method = propertyName(owner.callee);
  return node === owner.arguments[method === 'catch' ? 0 : method === 'then' ? 1 : -1];
}

export function rate(site: Site, classifier: SecurityClassifier, evidence: Evidence): RatedSite {
  const { category } = site.mutant;
  const security = classifier.classify(site.path);
  const inErrorPath = category === 'exception' || closest(site.path, handlesErrors) !== undefined;
  const severity = security ? 'P0' : inErrorPath || !MINOR.includes(category) ? 'P1' : 'P2';
  return { ...site, severity, inErrorPath, security, worth: worthOf(site, evidence) };
}
