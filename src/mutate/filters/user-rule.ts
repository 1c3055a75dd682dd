// The `ignoreMutant` option: a function of the user's that is asked about every mutant.
import type { Node } from '@babel/types';
import { FlipmutError, messageOf } from '../../model/errors.ts';
import type { IgnoreRule, ProposedMutant } from '../../model/mutant.ts';
import type { Filter } from './filter.ts';

function reasonFrom(rule: IgnoreRule, mutant: ProposedMutant): string | undefined {
  const place = `${mutant.file}:${mutant.location.start.line}`;
  let answer: unknown;
  try {
    answer = rule(mutant);
  } catch (error) {
    throw new FlipmutError(`ignoreMutant threw on a mutant at ${place}: ${messageOf(error)}`);
  }
  if (!answer) return undefined;
  if (answer === true) return 'The ignoreMutant option rules it out';
  if (typeof answer === 'string') return answer;
  if (answer instanceof Promise) answer.catch(() => {});
  const given = answer instanceof Promise ? 'a promise' : `a value of type ${typeof answer}`;
  throw new FlipmutError(
    `ignoreMutant returned ${given} for a mutant at ${place}. Return true, false or a reason, and do not make it async.`,
  );
}

/** For one text of one file. */
export function userRule(rule: IgnoreRule): Filter {
  // A file may be instrumented again during a run, and its mutants must then keep their numbers.
  const answers = new Map<string, string | undefined>();
  return ({ file, source, lines }) => ({
    reasonToIgnore({ edit, path, operators: [operator] }, { functionName }) {
      const key = `${edit.start} ${edit.end} ${edit.text}`;
      if (answers.has(key)) return answers.get(key);
      const ancestors: Node[] = [];
      for (let outer = path.parent; outer; outer = outer.parent) ancestors.push(outer.node);
      const reason = reasonFrom(rule, {
        file,
        operator: operator.name,
        category: operator.category,
        location: { start: lines.positionAt(edit.start), end: lines.positionAt(edit.end) },
        original: source.slice(edit.start, edit.end),
        replacement: edit.text,
        functionName,
        source,
        node: path.node,
        ancestors,
      });
      answers.set(key, reason);
      return reason;
    },
  });
}
