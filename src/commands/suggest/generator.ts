// Hands the mutants that the search could not kill to a program of the user's choice.
import fs from 'node:fs';
import path from 'node:path';
import { Module } from '../../analysis/modules/module.ts';
import { propertyName } from '../../analysis/nodes.ts';
import { endOf, isFunction, startOf } from '../../analysis/path.ts';
import { declarationAt, testCasesIn } from '../../analysis/tests/test-cases.ts';
import { askCommand } from '../../execute/user-command.ts';
import { FlipmutError } from '../../model/errors.ts';
import { groupedBy } from '../../model/grouped-by.ts';
import { readState, type Attempt, type Proposal } from '../../store/suggestions.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Prover } from './prove/prover.ts';
import { Suite } from './scenario/suite.ts';
import { insertion, moduleOrNone } from './scenario/syntax.ts';
import type { Target } from './targets.ts';
import { destinationOf, nextName } from './write/destination.ts';
import type { Draft } from './write/drafts.ts';
import { formatterFor } from './write/formatter.ts';

const NEARBY = { files: 2, characters: 20_000 };
const MAX_CLAIMS = 40;
/** What shells answer for a command that is missing, or cannot be run. */
const UNUSABLE = [126, 127, 9009];

export interface GeneratorSettings {
  command: string;
  tries: number;
  timeoutSeconds: number;
}

/** A mutant that the generator is being asked about. */
interface Assignment {
  target: Target;
  attempt: Attempt;
  tries: number;
  lastFailure: { test: string | null; reason: string } | null;
}

/** The outermost function around a mutant, or at the top level its statement. */
function surroundingCode({ source: { file, source }, mutant: { edit } }: Target): string {
  const { nodes } = new Module(file, source);
  const around = nodes.filter((it) => startOf(it) <= edit.start && edit.end <= endOf(it));
  const node = around.find((it) => isFunction(it)) ?? around[1];
  return node ? source.slice(source.lastIndexOf('\n', startOf(node)) + 1, endOf(node)) : source;
}

function requestFor({ target, attempt, tries, lastFailure }: Assignment, root: string): object {
  const { mutant, note, source, finding, model, nearby } = target;
  return {
    version: 1,
    runner: model.style.runner,
    mutant: {
      ...note,
      location: mutant.location,
      original: source.source.slice(mutant.edit.start, mutant.edit.end),
      replacement: mutant.replacement,
      gap: finding.message,
    },
    function: { name: mutant.functionName, source: surroundingCode(target) },
    nearbyTests: (nearby[0] ? nearby : [model.name]).slice(0, NEARBY.files).map((file) => ({
      file,
      source: fs.readFileSync(path.join(root, file), 'utf8').slice(0, NEARBY.characters),
    })),
    nearestTest: attempt.hints?.nearestTest ?? null,
    differingValues: attempt.hints?.differingValues ?? [],
    search: { inputs: attempt.inputs, reason: attempt.reason },
    try: tries,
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
    // The reply is no JSON.
  }
  return (/^```\w*\r?\n([^]*?)^```/m.exec(text)?.[1] ?? text).trim();
}

/** Why a generator's test cannot be proposed, whatever its proof would show. */
export function refusalOf(module: Module | undefined): string | undefined {
  if (!module) return 'It does not parse';
  if (module.program.body.length === 0) return 'The generator printed no test';
  if (module.nodes.some((it) => declarationAt(it)?.modifiers.includes('only')))
    return 'It uses .only';
  // A snapshot passes on whatever the code gives first, and writes to the project.
  const usesSnapshot = module.nodes.some((it) => /^to\w*Snapshot$/.test(propertyName(it) ?? ''));
  return usesSnapshot ? 'It uses a snapshot' : undefined;
}

/** Undefined where the try is used up. A `FlipmutError` means that no other try would help. */
async function askFor(
  item: Assignment,
  file: string,
  settings: GeneratorSettings,
  { root, signal }: Workspace,
): Promise<Module | undefined> {
  const request = { ...requestFor(item, root), testFile: file, maxTries: settings.tries };
  const reply = await askCommand({ ...settings, cwd: root, signal }, request);
  const { output, errors, exitCode, problem } = reply;
  signal.throwIfAborted();
  if (UNUSABLE.includes(exitCode ?? 0))
    throw new FlipmutError(
      `The generator "${settings.command}" could not be run: ${errors}. Check --generator; what the search found is kept.`,
    );
  const test = await (await formatterFor(root, file))(testIn(output));
  const module = moduleOrNone(file, test);
  const reason = problem ? `The generator ${problem}${errors && `: ${errors}`}` : refusalOf(module);
  if (!reason) return module;
  item.lastFailure = { test: problem ? null : test, reason };
  return undefined;
}

function draftOf(module: Module, target: Target, open: Assignment[]): Draft {
  const { file, source: test } = module;
  const { style, catalog, host } = target.model;
  const others = open.flatMap((it) => (it.target.source === target.source ? it.target : []));
  return {
    suite: new Suite(new Module(file, ''), style, catalog, host),
    claims: [...new Set([target, ...others])].slice(0, MAX_CLAIMS),
    title: testCasesIn(module)[0]?.titles.at(-1) ?? path.basename(file),
    file,
    test,
    origin: 'generator',
    edits: [insertion(0, test)],
    imports: [],
    layout: style.layout,
  };
}

/** Resolves to the attempts that are left, each with the generator's last failure in its reason. */
export async function generate(
  workspace: Workspace,
  left: [Target, Attempt][],
  settings: GeneratorSettings,
  {
    prover,
    onStage,
    onProposals,
  }: { prover: Prover; onStage(text: string): void; onProposals(proposals: Proposal[]): void },
): Promise<Attempt[]> {
  const { root } = workspace;
  let open = left.map(([target, attempt]): Assignment => ({
    target,
    attempt,
    tries: 0,
    lastFailure: null,
  }));
  for (;;) {
    // One mutant of a finding at a time, since its test may well kill the others.
    const waiting = groupedBy(
      open.filter((it) => it.tries < settings.tries),
      (it) => it.target.finding,
    );
    if (waiting.size === 0)
      return open.map(({ attempt, lastFailure }) => ({
        ...attempt,
        reason: `${attempt.reason} The generator's last try: ${lastFailure?.reason}`,
      }));
    const taken = new Set(readState(root).proposals.map(({ file }) => file));
    const drafts = new Map<Draft, Assignment>();
    for (const item of [...waiting.values()].flatMap((own) => own.slice(0, 1))) {
      const { note, model } = item.target;
      onStage(
        `Asking the generator about ${note.file}:${note.line} ${note.id} (try ${++item.tries}).`,
      );
      let file = destinationOf(root, note.file, model);
      while (taken.has(file) || fs.existsSync(path.join(root, file))) file = nextName(file);
      const module = await askFor(item, file, settings, workspace);
      if (module) drafts.set(draftOf(module, item.target, open), item);
      if (module) taken.add(file);
    }
    const proposals = await prover.confirm(await prover.screen([...drafts.keys()]));
    for (const [draft, item] of drafts) {
      const reason = prover.failures.get(draft) ?? 'It kills other mutants, but not this one';
      item.lastFailure = { test: draft.test, reason };
    }
    const killed = new Set<string>();
    const addsKill = ({ kills }: Proposal): boolean =>
      kills.filter(({ id }) => !killed.has(id) && killed.add(id)).length > 0;
    onProposals(proposals.filter(addsKill));
    open = open.filter(({ target }) => !killed.has(target.mutant.id));
  }
}
