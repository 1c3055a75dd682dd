import { colors, duration, isInteractive } from './terminal.ts';

const BAR_WIDTH = 24;
const REDRAW_MILLISECONDS = 100;
/** An estimate from fewer steps or less time than this would be a guess. */
const ENOUGH = { steps: 20, milliseconds: 2000 };

/** Slow steps tend to come last, so the pace of this many of the latest ones counts too. */
const RECENT_STEPS = 30;

/** A bar on the last line of a terminal. Without a terminal it only estimates the time left. */
export class Progress {
  readonly #label: string;
  readonly #total: number;
  readonly #work: number;
  /** The time and the work done, at the start and after each step that took any. */
  readonly #marks = [{ at: performance.now(), work: 0 }];
  readonly #timer = isInteractive
    ? setInterval(() => this.#draw(), REDRAW_MILLISECONDS)
    : undefined;
  #done = 0;

  /** `work` is the sum of what the steps will give to `step`, in any unit. */
  constructor(label: string, total: number, work = total) {
    this.#label = label;
    this.#total = total;
    this.#work = work;
  }

  get #workDone(): number {
    return this.#marks.at(-1)?.work ?? 0;
  }

  get millisecondsLeft(): number | undefined {
    const now = performance.now();
    const [start] = this.#marks;
    if (!start || this.#marks.length <= ENOUGH.steps || now - start.at < ENOUGH.milliseconds)
      return undefined;
    const paces = [start, this.#marks.at(-1 - RECENT_STEPS) ?? start].map(
      ({ at, work }) => (now - at) / (this.#workDone - work),
    );
    return Math.max(...paces) * Math.max(0, this.#work - this.#workDone);
  }

  step(work = 1): void {
    this.#done++;
    if (work > 0) this.#marks.push({ at: performance.now(), work: this.#workDone + work });
  }

  /** Makes room for other output. The bar comes back by itself. */
  clear(): void {
    if (isInteractive) process.stdout.write('\r\u001B[K');
  }

  stop(): void {
    clearInterval(this.#timer);
    this.clear();
  }

  #draw(): void {
    const filled = Math.round(BAR_WIDTH * Math.min(1, this.#workDone / (this.#work || 1)));
    const left = this.millisecondsLeft;
    const text = ` ${this.#done}/${this.#total} ${this.#label}${left === undefined ? '' : `, about ${duration(left)} left`}`;
    const room = Math.max(0, (process.stdout.columns || 80) - BAR_WIDTH - 1);
    process.stdout.write(
      `\r${colors.cyan('█'.repeat(filled))}${colors.dim('░'.repeat(BAR_WIDTH - filled))}${text.slice(0, room)}\u001B[K`,
    );
  }
}
