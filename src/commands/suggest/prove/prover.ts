// The one way from a draft to a proposal, whoever wrote it.
import { hash } from 'node:crypto';
import { digestOf } from '../../../analysis/digest.ts';
import type { Invocation } from '../../../model/result.ts';
import type { InstrumentedFile } from '../../../mutate/instrument.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Draft } from '../write/drafts.ts';
import { runTrials, type Proven } from './trials.ts';
import { typeErrorsIn } from './type-check.ts';
import { offendersAmong } from './whole-suite.ts';

const ID_LENGTH = 8;

function proposalOf(
  draft: Draft,
  { kills, probes }: Proven,
  sources: InstrumentedFile[],
): Proposal {
  const { suite, title, file, test, origin, edits, imports, layout } = draft;
  const run = sources.filter(({ coverageMap }) => probes.some((it) => it in coverageMap.fnMap));
  const read = [
    ...kills.map(({ source }) => source),
    ...run,
    ...(suite.isNew ? [] : [suite.module]),
  ];
  return {
    id: hash('sha1', `${file}\n${test}`).slice(0, ID_LENGTH),
    title,
    file,
    test,
    origin,
    edits: suite.isNew ? undefined : edits,
    imports,
    header: origin === 'search' ? suite.style.header : '',
    layout,
    kills: kills.map(({ note }) => note),
    sources: Object.fromEntries(read.map((it) => [it.file, digestOf(it.source)])),
  };
}

export class Prover {
  /** Why a part of the proof could not be made. */
  readonly warnings = new Set<string>();
  /** Why each draft that has failed is not proposed. */
  readonly failures = new Map<Draft, string>();
  readonly #workspace: Workspace;
  readonly #invocation: Invocation;

  constructor(workspace: Workspace, invocation: Invocation) {
    this.#workspace = workspace;
    this.#invocation = invocation;
  }

  /** Tries each draft that type-checks on its own. */
  async screen(all: Draft[]): Promise<Map<Draft, Proven>> {
    const errors = await typeErrorsIn(this.#workspace, all, this.warnings);
    for (const [draft, error] of errors)
      this.failures.set(draft, `It does not type-check: ${error}`);
    const drafts = all.filter((it) => !errors.has(it));
    const proven = new Map<Draft, Proven>();
    for (const [draft, ruling] of await runTrials(this.#workspace, drafts))
      if (typeof ruling === 'string') this.failures.set(draft, ruling);
      else proven.set(draft, ruling);
    return proven;
  }

  /** Of the drafts that were screened, those with which the whole suite passes. */
  async confirm(screened: Map<Draft, Proven>): Promise<Proposal[]> {
    if (screened.size === 0) return [];
    const suite = await this.#workspace.plainSuite(this.#invocation);
    const offenders = await offendersAmong([...screened.keys()], suite, this.#workspace);
    if (!offenders)
      this.warnings.add(
        'The whole suite fails without the proposals too, so it could not show whether they disturb it.',
      );
    for (const [draft, failure] of offenders ?? []) this.failures.set(draft, failure);
    const { sources } = await this.#workspace.list();
    return [...screened].flatMap(([draft, proven]) =>
      offenders?.has(draft) ? [] : proposalOf(draft, proven, sources),
    );
  }
}
