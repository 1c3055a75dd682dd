// The switch in a plain run. Such a process may be killed at any time, so hits are reported at once:
// the first, and then each time that their number has doubled.
import { createRequire } from 'node:module';
import vm from 'node:vm';
import { intercept } from './patch.ts';
import type { PlainEvent, PlainOrder } from './plain-order.ts';
import { Switch } from './switch.ts';

type TestFileOf = (realm: object) => string | undefined;

export class ReportingSwitch extends Switch {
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
    return mutant === this.active;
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

/** Reports nothing but the reach of its mutant, and so keeps hot loops fast. */
class MutantSwitch extends Switch {
  readonly #report: (event: PlainEvent) => void;

  constructor(mutant: number, report: (event: PlainEvent) => void) {
    super();
    this.active = mutant;
    this.#report = report;
  }

  override on(mutant: number): boolean {
    if (mutant === this.active && !this.reached) this.#report(['mutant', mutant, '', 1]);
    return super.on(mutant);
  }
}

/** Gives this thread, and each context that it makes, the switch that the order asks for. */
export function installSwitches(
  { coverage, mutant }: Pick<PlainOrder, 'coverage' | 'mutant'>,
  report: (event: PlainEvent) => void,
): void {
  if (!coverage && mutant === undefined) return;
  const probe =
    coverage?.testFileProbe &&
    (createRequire(import.meta.url)(coverage.testFileProbe) as { testFileOf: TestFileOf });
  const switchFor = (realm: object): Switch =>
    mutant === undefined
      ? new ReportingSwitch(probe ? () => probe.testFileOf(realm) : () => undefined, report)
      : new MutantSwitch(mutant, report);
  switchFor(globalThis).installIn();
  onNewContext((context) => switchFor(vm.runInContext('this', context)).installIn(context));
}

export function onNewContext(listener: (context: vm.Context) => void): void {
  intercept(vm, 'createContext', (create, args) => {
    const isNew = !args[0] || typeof args[0] !== 'object' || !vm.isContext(args[0]);
    const context = create(...args) as vm.Context;
    if (isNew) listener(context);
    return context;
  });
}
