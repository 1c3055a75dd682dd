// The statements of a test: each example's set-up, its call, and what must hold after it.
import { referencesTo, unusedName } from '../inputs/names.ts';
import type { Example } from '../search/examples.ts';
import type { Fact } from '../worker/protocol.ts';
import { replacing } from '../../../analysis/text.ts';

export function matcherOf({ expected, match }: Pick<Fact, 'expected' | 'match'>): string {
  if (expected === 'undefined') return 'toBeUndefined()';
  if (expected === 'null') return 'toBeNull()';
  if (match === 'strict') return `toStrictEqual(${expected})`;
  return `${/^(?:[[{/]|new )/.test(expected) ? 'toEqual' : 'toBe'}(${expected})`;
}

function assertion(subject: string, fact: Fact, isCautious = false): string {
  const { path, expected } = fact;
  const access = (accessors: string[]): string =>
    subject + accessors.map((it) => (isCautious ? `?.${it.replace(/^\./, '')}` : it)).join('');
  if (path[0] === '.mock.calls' && path.length === 1 && expected === '[]')
    return `expect(${subject}).not.toHaveBeenCalled();`;
  if (path.join('') === '.mock.calls.length')
    return `expect(${subject}).toHaveBeenCalledTimes(${expected});`;
  if (path.at(-1) === '.length' && /^\d+$/.test(expected))
    return `expect(${access(path.slice(0, -1))}).toHaveLength(${expected});`;
  return `expect(${fact.match === 'typeof' ? 'typeof ' : ''}${access(path)}).${matcherOf(fact)};`;
}

function thrownMatcherOf(facts: Fact[]): string {
  const [{ path, expected, match }] = facts as [Fact];
  if (facts.length === 1 && path[0] === '.message' && match === 'equal')
    return `toThrow(${expected})`;
  const byKey = new Map(facts.map((it) => [it.path[0]!.replace(/^\./, ''), it.expected]));
  const fields = [...byKey].map(([key, value]) => `${key}: ${value}`);
  return `toThrow(expect.objectContaining({ ${fields.join(', ')} }))`;
}

/** The example with other names for those of its variables that the test has already. */
function renamed(example: Example, taken: string): Example {
  let { program, facts } = example;
  for (const name of example.program.variables) {
    if (unusedName(name, taken) === name) continue;
    const other = unusedName(name, `${taken}\n${program.text}`);
    const edits = referencesTo(name, program.paths).map(({ node, parent }) => {
      const isShorthand = parent?.node.type === 'ObjectProperty' && parent.node.shorthand;
      return {
        ...replacing(node, isShorthand ? `${name}: ${other}` : other),
        end: node.start! + name.length,
      };
    });
    program = program.edited(edits) ?? program;
    facts = facts.map((fact) =>
      fact.on.kind === 'variable' && fact.on.name === name
        ? { ...fact, on: { ...fact.on, name: other } }
        : fact,
    );
  }
  return { ...example, program, facts };
}

function statementsOf(example: Example, taken: string, spies: Map<string, string>): string[] {
  const { program, facts, ending, isCautious } = renamed(example, taken);
  const subject = program.textOf(program.subject);
  const onError = facts.filter(({ on }) => on.kind === 'error');
  const onResult = facts.filter(({ on }) => on.kind === 'result');
  const [only] = onResult;
  const lines = program.setUp.map((node) => program.textOf(node));
  const awaited = ending === 'resolves' ? `await ${subject}` : subject;

  if (ending === 'throws') lines.push(`expect(() => ${subject}).${thrownMatcherOf(onError)};`);
  else if (ending === 'rejects' && !only)
    lines.push(`await expect(${subject}).rejects.${thrownMatcherOf(onError)};`);
  else if (!only) lines.push(...(program.subject.type === 'Identifier' ? [] : [`${awaited};`]));
  else if (ending !== 'returns' && only.path.length === 0 && only.match !== 'typeof')
    lines.push(`await expect(${subject}).${ending}.${matcherOf(only)};`);
  else if (ending === 'returns' && (onResult.length === 1 || program.subject.type === 'Identifier'))
    lines.push(...onResult.map((fact) => assertion(subject, fact, isCautious)));
  else {
    const name = unusedName('result', `${taken}\n${program.text}`);
    const value = ending === 'rejects' ? `await ${subject}.catch((error) => error)` : awaited;
    lines.push(
      `const ${name} = ${value};`,
      ...onResult.map((fact) => assertion(name, fact, isCautious)),
    );
  }
  for (const fact of facts) {
    const { on, path } = fact;
    if (on.kind === 'variable') lines.push(assertion(on.name, fact, isCautious));
    if (on.kind === 'console')
      lines.push(
        assertion(spies.get(on.name)!, { ...fact, path: ['.mock.calls', ...path] }, isCautious),
      );
  }
  return lines;
}

export function bodyOf(examples: Example[]): string {
  const { mockApi } = examples[0]!.group.style.dialect;
  const everything = examples.map(({ program }) => program.text).join('\n');
  const methods = examples.flatMap(({ facts }) =>
    facts.flatMap(({ on }) => (on.kind === 'console' ? on.name : [])),
  );
  const spies = new Map(methods.map((method) => [method, unusedName(`${method}Spy`, everything)]));
  const eachSpy = (write: (name: string, method: string) => string): string[] =>
    [...spies].map(([method, name]) => write(name, method));

  let body = eachSpy(
    (name, method) =>
      `const ${name} = ${mockApi}.spyOn(console, "${method}").mockImplementation(() => {});\n`,
  ).join('');
  for (const [position, example] of examples.entries()) {
    const lines = [
      ...(position > 0 ? eachSpy((name) => `${name}.mockClear();`) : []),
      ...statementsOf(example, body, spies),
    ];
    body += `${position > 0 && lines.length > 1 ? '\n' : ''}${lines.join('\n')}\n`;
  }
  return body + eachSpy((name) => `${name}.mockRestore();\n`).join('');
}
