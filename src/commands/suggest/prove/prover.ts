import { hash } from 'node:crypto';
import { digestOf } from '../../../analysis/digest.ts';
import type { Invocation } from '../../../model/result.ts';
import type { Proposal } from '../../../store/suggestions.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Draft } from '../write/drafts.ts';
import { runTrials } from './trials.ts';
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

  constructor(workspace: Workspace, invocation: Invocation) {
    this.types = new TypeChecker(workspace.root, workspace.signal);
    this.#workspace = workspace;
    this.#suite = new WholeSuite(workspace, invocation);
  }

  get warnings(): string[] {
    return [...this.types.warnings, ...this.#suite.warnings];
  }

  async prove(drafts: Draft[]): Promise<Proof> {
    const failures = new Map<Draft, string>();
    const remaining = (): Draft[] => drafts.filter((draft) => !failures.has(draft));
    for (const [draft, error] of await this.types.errorsIn(drafts))
      failures.set(draft, `It does not type-check: ${error}`);
    const rulings = await runTrials(this.#workspace, remaining());
    for (const [draft, { failure }] of rulings) if (failure) failures.set(draft, failure);
    for (const [draft, failure] of await this.#suite.offendersAmong(remaining()))
      failures.set(draft, failure);

    const proposals = remaining().flatMap((draft): Proposal[] => {
      const ruling = rulings.get(draft)!;
      if (ruling.failure !== undefined) return [];
      const { group: _group, claims: _claims, ...content } = draft;
      const run = this.#workspace.scope!.sources.filter(({ coverageMap }) =>
        ruling.probes.some((probe) => probe in coverageMap.fnMap),
      );
      const files = [...ruling.kills.map(({ source }) => source), ...run];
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
