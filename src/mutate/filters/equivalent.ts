import { isVariable } from '../../analysis/bindings.ts';
import { isComponent } from '../../analysis/components.ts';
import { isNamed, isWritten } from '../../analysis/nodes.ts';
import type { Path } from '../../analysis/path.ts';
import { memoized } from '../../model/memoized.ts';
import type { Filter, ParsedFile } from './filter.ts';
import { decided } from './proofs/decided.ts';
import { overwritten } from './proofs/overwritten.ts';
import type { ProofContext, Proof } from './proofs/proof.ts';
import { regexEdge } from './proofs/regex-edge.ts';
import { sameEnding } from './proofs/same-ending.ts';

const PROOFS: Proof[] = [sameEnding, overwritten, decided, regexEdge];
const REASON = 'It provably changes nothing';

/** `with`, `eval` and `arguments` reach a variable without naming it. */
const hidesAccess = (path: Path): boolean =>
  path.node.type === 'WithStatement' ||
  ((isNamed(path.node, 'eval') || isNamed(path.node, 'arguments')) && isVariable(path));

const redefinesUndefined = (path: Path): boolean =>
  isNamed(path.node, 'undefined') &&
  (['id', 'param', 'params', 'local'].includes(path.key) || isWritten(path));

function codeOf({ file, source, paths }: ParsedFile): ProofContext {
  // A framework's compiler may turn a name into a read of something that changes.
  const isCompiled = isComponent(file) || file.includes('.svelte.');
  const has = memoized((test: (path: Path) => boolean) => paths.some(test));
  return {
    source,
    areNamesPlain: () => !isCompiled && !has(hidesAccess),
    isUndefined: (node) => isNamed(node, 'undefined') && !has(redefinesUndefined),
  };
}

export const equivalent: Filter = (file) => {
  const code = codeOf(file);
  return {
    noise: 'equivalent',
    reasonToIgnore(candidate) {
      if (candidate.equivalent) return REASON;
      for (const proof of PROOFS) {
        const why = proof(candidate, code);
        if (why) return `${REASON}: ${why}`;
      }
      return undefined;
    },
  };
};
