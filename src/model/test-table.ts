import { memoized } from './memoized.ts';
import type { JudgedMutant, Test } from './result.ts';

const OPTIONAL_LISTS = ['killedBy', 'unprovenKillers', 'failedAfterKillers'] as const;

/** Joins the tests of several runs. A test has the same name in each, but not the same id. */
export class TestTable {
  readonly tests: Test[] = [];
  readonly #byName = new Map<string, string>();

  idOf(test: Test): string {
    const name = `${test.file} ${test.name}`;
    const id = this.#byName.get(name) ?? String(this.tests.length);
    if (!this.#byName.has(name)) this.tests.push({ ...test, id });
    this.#byName.set(name, id);
    return id;
  }

  /** Returns a function that gives a mutant of one run this table's ids. Equal lists are shared. */
  adopter(tests: Test[]): (mutant: JudgedMutant) => JudgedMutant {
    const byId = new Map(tests.map((test) => [test.id, test]));
    const idOf = memoized((id) => this.idOf(byId.get(id)!));
    const shared = memoized((key) => (JSON.parse(key) as string[]).map(idOf));
    const listOf = (list: string[]): string[] => shared(JSON.stringify(list));
    return (mutant) => {
      const adopted = { ...mutant, coveredBy: listOf(mutant.coveredBy) };
      for (const name of OPTIONAL_LISTS) adopted[name] &&= listOf(adopted[name]);
      return adopted;
    };
  }
}
