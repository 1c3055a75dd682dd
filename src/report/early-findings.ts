// Chooses the survivors to print while a long run is under way.
import type { Finding } from '../model/finding.ts';
import type { JudgedMutant } from '../model/result.ts';
import { findingsOf, type FindingOptions, type JudgedFile } from './findings/index.ts';

/** A long run goes on to find better ones, so each batch takes only a few of the places. */
const SHOWN = { inAll: 10, atOnce: 2 };

export class EarlyFindings {
  readonly #files: Map<string, JudgedFile>;
  readonly #unranked = new Set<string>();
  readonly #shown = new Set<string>();

  constructor(sources: { file: string; source: string }[]) {
    this.#files = new Map(sources.map(({ file, source }) => [file, { file, source, mutants: [] }]));
  }

  add(mutant: JudgedMutant): void {
    this.#files.get(mutant.file)?.mutants.push(mutant);
    if (mutant.status === 'Survived' && this.#shown.size < SHOWN.inAll)
      this.#unranked.add(mutant.file);
  }

  /** The worst P0 and P1 findings in the files that have had a survivor since the last call. */
  takeBatch(options: FindingOptions): Finding[] {
    const files = [...this.#unranked].flatMap((file) => this.#files.get(file) ?? []);
    this.#unranked.clear();
    const batch = findingsOf(files, options)
      .findings.filter(({ severity, status }) => severity !== 'P2' && status === 'Survived')
      .filter(({ mutants }) => !mutants.some((id) => this.#shown.has(id)))
      .slice(0, SHOWN.atOnce);
    for (const { id } of batch) this.#shown.add(id);
    return batch;
  }
}
