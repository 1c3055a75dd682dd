// Hands the mutants that the search could not kill to a program of the user's choice.
import fs from 'node:fs';
import path from 'node:path';
import { FlipmutError, messageOf } from '../../model/errors.ts';
import { relativeTo } from '../../model/paths.ts';
import { isCall, propertyName, rootName } from '../../analysis/nodes.ts';
import { parse } from '../../analysis/parse.ts';
import { endOf, isFunction, rootPath, startOf, walk } from '../../analysis/path.ts';
import { ask, type GeneratorSettings } from './generator-process.ts';
import type { Prover } from './prove/prover.ts';
import type { Attempt, Proposal } from '../../store/suggestions.ts';
import type { Target } from './targets.ts';
import { destinationOf, nextName } from './write/destination.ts';
import type { Draft } from './write/drafts.ts';
import { formatterFor } from './write/formatter.ts';

const NEARBY = { files: 2, characters: 20_000 };
const MAX_CLAIMS = 40;

/** A mutant that the generator is being asked about. */
interface Assignment {
  target: Target;
  attempt: Attempt;
  tries: number;
  lastFailure: { test: string | null; reason: string } | null;
}

/** The outermost function around a mutant, or at the top level its statement. */
function surroundingCode({ source: { file, source }, mutant: { edit } }: Target): string {
  let code: string | undefined;
  let isInFunction = false;
  walk(rootPath(parse(file, source, { errorRecovery: true }).program), ({ node, parent }) => {
    if (isInFunction || edit.start < startOf(node) || endOf(node) < edit.end) return false;
    isInFunction = isFunction(node);
    const lineStart = source.lastIndexOf('\n', startOf(node)) + 1;
    if (isInFunction || parent?.node.type === 'Program')
      code = source.slice(lineStart, endOf(node));
    return true;
  });
  return code ?? source;
}

function requestFor(
  { target, attempt, tries, lastFailure }: Assignment,
  root: string,
  testFile: string,
  maxTries: number,
): object {
  const { mutant, note, source, finding, group, nearbyTests } = target;
  const nearby = nearbyTests.length > 0 ? nearbyTests : group.files.map((file) => file.path);
  return {
    version: 1,
    runner: group.style.runner,
    testFile,
    mutant: {
      ...note,
      location: mutant.location,
      original: source.source.slice(mutant.edit.start, mutant.edit.end),
      replacement: mutant.replacement,
      gap: finding.message,
    },
    function: { name: mutant.functionName, source: surroundingCode(target) },
    nearbyTests: nearby.slice(0, NEARBY.files).map((file) => ({
      file: relativeTo(root, file),
      source: fs.readFileSync(file, 'utf8').slice(0, NEARBY.characters),
    })),
    nearestTest: attempt.hints?.nearestTest ?? null,
    differingValues: attempt.hints?.differingValues ?? [],
    search: { inputs: attempt.inputs, reason: attempt.reason },
    try: tries,
    maxTries,
    lastFailure,
  };
}

/** The test in a reply: JSON with a `test`, a fenced block, or the bare text. */
export function testIn(reply: string): string {
  let text = reply;
  try {
    const data = JSON.parse(reply) as { test?: unknown } | null;
    text = typeof data?.test === 'string' ? data.test : '';
  } catch {
    // It is no JSON.
  }
  return (/^```\w*\r?\n([^]*?)^```/m.exec(text)?.[1] ?? text).trim();
}

/** The title of the file's first test. Throws where the file cannot be proposed. */
function titleIn(file: string, text: string): string {
  let title: string | undefined;
  walk(rootPath(parse(file, text).program), ({ node }) => {
    const isRunners = /^(?:describe|it|test)$/.test(rootName(node) ?? '');
    if (isRunners && propertyName(node) === 'only') throw new Error('It uses .only');
    if (/^to\w*ValueSnapshot$/.test(propertyName(node) ?? ''))
      throw new Error('It uses a snapshot');
    const name = isCall(node) && isRunners && rootName(node) !== 'describe' && node.arguments[0];
    if (name && name.type === 'StringLiteral') title ??= name.value;
  });
  return title ?? path.basename(file);
}

export class Generator {
  readonly #root: string;
  readonly #settings: GeneratorSettings;
  readonly #prover: Prover;
  readonly #signal: AbortSignal;
  readonly #files: Set<string>;

  /** `taken` are the files that other proposals are meant for. */
  constructor(
    root: string,
    settings: GeneratorSettings,
    prover: Prover,
    signal: AbortSignal,
    taken: string[],
  ) {
    this.#root = root;
    this.#settings = settings;
    this.#prover = prover;
    this.#signal = signal;
    this.#files = new Set(taken);
  }

  /** Resolves to the last failure of each mutant that is left. */
  async run(
    left: Map<Target, Attempt>,
    onAsk: (target: Target, count: number) => void,
    onProposals: (proposals: Proposal[]) => void,
  ): Promise<Map<Target, string>> {
    let open = [...left].map(([target, attempt]): Assignment => ({
      target,
      attempt,
      tries: 0,
      lastFailure: null,
    }));
    for (;;) {
      // One mutant of a gap at a time, since its test may well kill the others.
      const waiting = open.filter(({ tries }) => tries < this.#settings.tries);
      const round = waiting.filter(
        ({ target }, index) =>
          waiting.findIndex((it) => it.target.finding === target.finding) === index,
      );
      if (round.length === 0) return new Map(open.map((it) => [it.target, it.lastFailure!.reason]));
      const drafts = new Map<Draft, Assignment>();
      for (const item of round) {
        onAsk(item.target, ++item.tries);
        const draft = await this.#draftFor(item, open);
        if (draft) drafts.set(draft, item);
      }
      const { proposals, failures } = await this.#prover.prove([...drafts.keys()]);
      for (const [draft, item] of drafts) {
        item.lastFailure = {
          test: draft.test,
          reason: failures.get(draft) ?? 'It kills other mutants, but not this one',
        };
        if (failures.has(draft)) this.#files.delete(draft.file);
      }
      const killed = new Set<string>();
      onProposals(
        proposals.filter(
          ({ kills }) => kills.filter(({ id }) => !killed.has(id) && killed.add(id)).length > 0,
        ),
      );
      open = open.filter(({ target }) => !killed.has(target.mutant.id));
    }
  }

  async #draftFor(item: Assignment, open: Assignment[]): Promise<Draft | undefined> {
    const { target } = item;
    const { group } = target;
    let file = destinationOf(this.#root, target.mutant.file, group);
    while (this.#files.has(file) || fs.existsSync(path.join(this.#root, file)))
      file = nextName(file);
    let test: string | null = null;
    try {
      const request = requestFor(item, this.#root, file, this.#settings.tries);
      test = testIn(await ask(this.#settings, request, this.#root, this.#signal));
      if (!test) throw new Error('The generator printed no test');
      const title = titleIn(file, test);
      const others = open
        .map((it) => it.target)
        .filter((it) => it !== target && it.source === target.source);
      this.#files.add(file);
      return {
        group,
        claims: [target, ...others].slice(0, MAX_CLAIMS),
        title,
        file,
        test: await (await formatterFor(this.#root, file))(test),
        origin: 'generator',
        imports: [],
        header: '',
        layout: group.style.layout,
      };
    } catch (error) {
      if (error instanceof FlipmutError || this.#signal.aborted) throw error;
      const prefix = error instanceof SyntaxError ? 'It does not parse: ' : '';
      item.lastFailure = { test, reason: prefix + messageOf(error) };
      return undefined;
    }
  }
}
