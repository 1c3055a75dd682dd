// Reports nothing. A reporter is the one way into the main process of every version of Vitest.
import path from 'node:path';
import type { TestProject } from 'vitest/node';
import type { PlainSelection } from '../../../src/model/plugin.ts';
import { intercept } from '../../../src/worker/patch.ts';
import { takeRendezvous } from '../../../src/worker/rerun/driver.ts';
import { SELECTION_VARIABLE } from '../constants.ts';
import { applyRules, type Configured } from '../rules.ts';
import { guardPages } from './pages.ts';

type Project = { config: { name?: string } };
/** A path at first, then a pair, and an object since Vitest 2. */
type Specification = string | [Project, string] | { project: Project; moduleId: string };

interface AnyVitest extends Configured {
  state: { errorsSet?: Set<unknown> };
  config: Configured['config'] & { dangerouslyIgnoreUnhandledErrors?: boolean };
  runFiles?(specifications: Specification[], ...rest: unknown[]): unknown;
}

function partsOf(specification: Specification): [Project | undefined, string] {
  if (typeof specification === 'string') return [undefined, specification];
  return 'moduleId' in specification
    ? [specification.project, specification.moduleId]
    : specification;
}

/** Vitest misses the error of whichever worker stops last, so the order of files would decide. */
function failOnTeardownErrors({ state }: AnyVitest): void {
  intercept(
    state,
    'catchError',
    (catchError, args) => {
      const before = state.errorsSet?.size;
      catchError(...args);
      if (args[1] === 'Teardown Error' && state.errorsSet?.size !== before) process.exitCode = 1;
    },
    { optional: true },
  );
}

export default class PlainReporter {
  onBrowserInit = guardPages;

  async onInit(vitest: AnyVitest): Promise<void> {
    for (const project of vitest.projects ?? []) guardPages(project as TestProject);
    applyRules(vitest);
    if (!vitest.config.dangerouslyIgnoreUnhandledErrors) failOnTeardownErrors(vitest);
    const rendezvous = takeRendezvous();
    if (rendezvous)
      return (await import('../rerun/driver.ts')).rerunVitest(vitest as never, rendezvous);
    const selection = process.env[SELECTION_VARIABLE];
    // A test may start a Vitest of its own.
    delete process.env[SELECTION_VARIABLE];
    const runFiles = vitest.runFiles?.bind(vitest);
    if (!selection || !runFiles) return;
    // Vitest's filters match parts of paths, so `a.test.js` also selects `data.test.js`.
    const { files, project: name } = JSON.parse(selection) as PlainSelection;
    const isChosen = (specification: Specification): boolean => {
      const [project, file] = partsOf(specification);
      const isInProject = name === undefined || name === (project?.config.name ?? '');
      return isInProject && files.includes(path.normalize(file));
    };
    vitest.runFiles = (specifications, ...rest) => {
      const chosen = specifications.filter(isChosen);
      if (chosen.length === 0) throw new Error(`Vitest does not run ${files.join(', ')}`);
      return runFiles(chosen, ...rest);
    };
  }
}
