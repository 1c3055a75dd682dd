import { hash } from 'node:crypto';
import { digestOf } from '../../../analysis/digest.ts';
import type { Invocation } from '../../../model/result.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Draft } from '../write/drafts.ts';
import { runTrials, type Ruling } from './trials.ts';
import { TypeChecker } from './type-check.ts';
import { WholeSuite } from './whole-suite.ts';

const ID_LENGTH = 8;

export interface Proof {
  proposals: Proposal[];
  /** Why each of the other drafts is not proposed. */
  failures: Map<Draft, string>;
}

/** The one way from a draft to a proposal, whoever wrote it. */
export class Prover {
  readonly types: TypeChecker;
  readonly #workspace: Workspace;
  readonly #suite: WholeSuite;
  readonly #rulings = new Map<Draft, Ruling>();

  constructor(workspace: Workspace, invocation: Invocation) {
    this.types = new TypeChecker(workspace.root, workspace.signal);
    this.#workspace = workspace;
    this.#suite = new WholeSuite(workspace, invocation);
  }

  get warnings(): string[] {
    return [...this.types.warnings, ...this.#suite.warnings];
  }

  /** All proofs but that of the whole suite. None is made twice. */
  async screen(drafts: Draft[]): Promise<ReadonlyMap<Draft, Ruling>> {
    const unknown = (): Draft[] => drafts.filter((draft) => !this.#rulings.has(draft));
    for (const [draft, error] of await this.types.errorsIn(unknown()))
      this.#rulings.set(draft, { failure: `It does not type-check: ${error}` });
    for (const [draft, ruling] of await runTrials(this.#workspace, unknown()))
      this.#rulings.set(draft, ruling);
    return this.#rulings;
  }

  async prove(drafts: Draft[]): Promise<Proof> {
    const rulings = await this.screen(drafts);
    const failures = new Map<Draft, string>();
    const remaining = (): Draft[] => drafts.filter((draft) => !failures.has(draft));
    for (const draft of drafts) {
      const { failure } = rulings.get(draft)!;
      if (failure !== undefined) failures.set(draft, failure);
    }
    for (const [draft, failure] of await this.#suite.offendersAmong(remaining()))
      failures.set(draft, failure);

    const proposals = remaining().flatMap((draft): Proposal[] => {
      const ruling = rulings.get(draft)!;
      if (ruling.failure !== undefined) return [];
      const { group: _group, claims: _claims, host, ...content } = draft;
      const run = this.#workspace.scope!.sources.filter(({ coverageMap }) =>
        ruling.probes.some((probe) => probe in coverageMap.fnMap),
      );
      const files = [
        ...ruling.kills.map(({ source }) => source),
        ...run,
        ...(host ? [{ file: draft.file, source: host.source }] : []),
      ];
      return [
        {
          id: hash('sha1', `${draft.file}\n${draft.test}`).slice(0, ID_LENGTH),
          ...content,
          kills: ruling.kills.map(({ note }) => note),
          sources: Object.fromEntries(files.map(({ file, source }) => [file, digestOf(source)])),
        },
      ];
    });
    return { proposals, failures };
  }
}
