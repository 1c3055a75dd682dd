import type { JudgedMutant, Test } from './result.ts';

const OPTIONAL_LISTS = ['killedBy', 'unprovenKillers', 'failedAfterKillers'] as const;

/** Joins the tests of several runs. A test has the same name in each, but not the same id. */
export class TestTable {
  readonly tests: Test[] = [];
  readonly #byName = new Map<string, string>();

  idOf(test: Test): string {
    const name = `${test.file} ${test.name}`;
    if (!this.#byName.has(name)) {
      this.#byName.set(name, String(this.tests.length));
      this.tests.push({ ...test, id: String(this.tests.length) });
    }
    return this.#byName.get(name)!;
  }

  /** Returns a function that gives a mutant of one run this table's ids. Equal lists are shared. */
  adopter(tests: Test[]): (mutant: JudgedMutant) => JudgedMutant {
    const byId = new Map(tests.map((test) => [test.id, test]));
    const ids = new Map<string, string>();
    const lists = new Map<string, string[]>();
    const idOf = (id: string): string =>
      ids.get(id) ?? ids.set(id, this.idOf(byId.get(id)!)).get(id)!;
    const listOf = (list: string[]): string[] => {
      const key = list.join();
      return lists.get(key) ?? lists.set(key, list.map(idOf)).get(key)!;
    };
    return (mutant) => {
      const adopted = { ...mutant, coveredBy: listOf(mutant.coveredBy) };
      for (const name of OPTIONAL_LISTS) adopted[name] &&= listOf(adopted[name]);
      return adopted;
    };
  }
}
