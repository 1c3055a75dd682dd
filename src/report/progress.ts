import { colors, duration, isInteractive } from './terminal.ts';

const BAR_WIDTH = 24;
const REDRAW_MILLISECONDS = 100;
/** An estimate from fewer steps or less time than this would be a guess. */
const ENOUGH = { steps: 20, milliseconds: 2000 };

/** A bar on the last line of a terminal. Without a terminal it draws nothing, and only estimates the time left. */
export class Progress {
  readonly #label: string;
  #total: number;
  readonly #started = performance.now();
  readonly #timer = isInteractive
    ? setInterval(() => this.#draw(), REDRAW_MILLISECONDS)
    : undefined;
  #done = 0;

  constructor(label: string, total: number) {
    this.#label = label;
    this.#total = total;
  }

  get millisecondsLeft(): number | undefined {
    const elapsed = performance.now() - this.#started;
    if (this.#done < ENOUGH.steps || elapsed < ENOUGH.milliseconds) return undefined;
    return (elapsed / this.#done) * (this.#total - this.#done);
  }

  step(): void {
    this.#done++;
  }

  /** Takes away a step that turned out to need no work. */
  drop(): void {
    this.#total--;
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
    const filled = Math.round((BAR_WIDTH * this.#done) / Math.max(this.#total, 1));
    const left = this.millisecondsLeft;
    const text = ` ${this.#done}/${this.#total} ${this.#label}${left === undefined ? '' : `, about ${duration(left)} left`}`;
    const room = Math.max(0, (process.stdout.columns || 80) - BAR_WIDTH - 1);
    process.stdout.write(
      `\r${colors.cyan('█'.repeat(filled))}${colors.dim('░'.repeat(BAR_WIDTH - filled))}${text.slice(0, room)}\u001B[K`,
    );
  }
}
