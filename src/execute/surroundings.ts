import { setVariables } from '../config/process-tree.ts';
import type { ProjectCopy } from '../copy/project-copy.ts';

/**
 * Gives this process the working folder and the variables of a copy, while the project's config or
 * global set-up runs in it or a worker starts. At other times reporters must find the user's own.
 */
export class Surroundings {
  readonly #copy: ProjectCopy;
  #entries = 0;
  #leave = (): void => {};

  constructor(copy: ProjectCopy) {
    this.#copy = copy;
  }

  /** `overrides` take the place of the copy's variables, unless other work is inside already. */
  async inside<T>(work: () => Promise<T>, overrides: NodeJS.ProcessEnv = {}): Promise<T> {
    if (this.#entries++ === 0) this.#enter(overrides);
    try {
      return await work();
    } finally {
      if (--this.#entries === 0) this.#leave();
    }
  }

  #enter(overrides: NodeJS.ProcessEnv): void {
    const [cwd, outer] = [process.cwd(), { ...process.env }];
    const inner = { ...this.#copy.environmentFrom(outer), ...overrides };
    const names = Object.keys({ ...outer, ...inner }).filter((name) => inner[name] !== outer[name]);
    const from = (variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
      Object.fromEntries(names.map((name) => [name, variables[name]]));
    const folder = this.#copy.toCopy(cwd);
    process.chdir(folder === cwd ? this.#copy.root : folder);
    setVariables(from(inner));
    this.#leave = () => {
      process.chdir(cwd);
      setVariables(from(outer));
    };
  }
}
