// Coverage in a plain run. Such a process may be killed at any time, so hits are reported at once:
// the first, and then each time that their number has doubled.
import { createRequire } from 'node:module';
import vm from 'node:vm';
import { intercept } from './patch.ts';
import type { PlainEvent } from './plain-order.ts';
import { Switch } from './switch.ts';

type TestFileOf = (realm: object) => string | undefined;

class ReportingSwitch extends Switch {
  readonly #testFile: () => string | undefined;
  readonly #report: (event: PlainEvent) => void;
  #current: string | undefined;
  #seen = { mutant: [] as number[], probe: [] as number[] };

  constructor(testFile: () => string | undefined, report: (event: PlainEvent) => void) {
    super();
    this.#testFile = testFile;
    this.#report = report;
  }

  override on(mutant: number): boolean {
    this.#hit('mutant', mutant);
    return false;
  }

  override skips(): boolean {
    return false;
  }

  override count(probe: number): void {
    this.#hit('probe', probe);
  }

  override enter(probe: number): void {
    this.#hit('probe', probe);
  }

  #hit(type: 'mutant' | 'probe', number: number): void {
    const testFile = this.#testFile();
    if (testFile !== this.#current) this.#seen = { mutant: [], probe: [] };
    this.#current = testFile;
    const hits = (this.#seen[type][number] = (this.#seen[type][number] ?? 0) + 1);
    if (hits === 1 || (type === 'probe' && (hits & (hits - 1)) === 0))
      this.#report([type, number, testFile ?? '', hits]);
  }
}

/** Gives this thread, and each context that it makes, a switch with no mutant on. */
export function reportCoverage(
  testFileProbe: string | undefined,
  report: (event: PlainEvent) => void,
): void {
  const probe =
    testFileProbe && (createRequire(import.meta.url)(testFileProbe) as { testFileOf: TestFileOf });
  const switchFor = (realm: object): Switch =>
    new ReportingSwitch(probe ? () => probe.testFileOf(realm) : () => undefined, report);
  switchFor(globalThis).installIn();
  intercept(vm, 'createContext', (create, args) => {
    const isNew = !args[0] || typeof args[0] !== 'object' || !vm.isContext(args[0]);
    const context = create(...args) as vm.Context;
    if (isNew) switchFor(vm.runInContext('this', context) as object).installIn(context);
    return context;
  });
}
