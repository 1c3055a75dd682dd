// Code scanning services sort findings by rule. flipmut's rules are the categories of mutants.
import { hash } from 'node:crypto';
import type { Finding } from '../model/finding.ts';
import type { Category } from '../model/mutant.ts';
import type { ReportedRun } from '../model/result.ts';
import { mutantsOf } from '../model/summary.ts';

export type RuleId = Category | 'no-coverage';

export const RULES: Record<RuleId, { title: string; help: string }> = {
  exception: {
    title: 'Untested error handling',
    help: 'Make the error happen in a test, and assert on what is thrown or how it is handled.',
  },
  conditional: {
    title: 'Untested branch',
    help: 'Test both outcomes of the condition, and assert on what differs between them.',
  },
  return: { title: 'Unchecked return value', help: 'Assert on the exact value that is returned.' },
  boundary: {
    title: 'Untested boundary',
    help: 'Test the value at the boundary and its neighbour on the other side.',
  },
  relational: {
    title: 'Untested comparison',
    help: 'Test one input for which the comparison holds and one for which it does not.',
  },
  logical: {
    title: 'Untested logic',
    help: 'Test each part of the condition in a case where it alone decides the outcome.',
  },
  arithmetic: {
    title: 'Unchecked calculation',
    help: 'Assert on the result for operands other than 0 and 1.',
  },
  deletion: { title: 'Unchecked effect', help: 'Assert on what this code changes or calls.' },
  value: { title: 'Unchecked value', help: 'Assert on an outcome that depends on this value.' },
  'no-coverage': { title: 'Code that no test runs', help: 'Write a test that reaches this code.' },
};

export function ruleFinder(run: ReportedRun): (finding: Finding) => RuleId {
  const categories = new Map(mutantsOf(run).map(({ id, category }) => [id, category]));
  return ({ id, status }) => (status === 'Survived' && categories.get(id)) || 'no-coverage';
}

/** A finding's identity for code scanning. It outlasts edits elsewhere, and differs between the projects of one repository. */
export const fingerprintOf = ({ id }: Finding, prefix: string): string => hash('sha1', prefix + id);
