/** Lets runs go on side by side, or one alone, in the order in which they asked. */
export class RunLock {
  readonly #waiting: { isAlone: boolean; start(): void }[] = [];
  #running = 0;
  #isAlone = false;

  async hold<T>(isAlone: boolean, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.#waiting.push({ isAlone, start });
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#running--;
      this.#admit();
    }
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next; next = this.#waiting[0]) {
      if (this.#running > 0 && (next.isAlone || this.#isAlone)) return;
      this.#running++;
      this.#isAlone = next.isAlone;
      this.#waiting.shift()!.start();
    }
  }
}
