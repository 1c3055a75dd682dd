// Decides which of a process's reads are inputs, and for how long they count.
import { syncBuiltinESMExports } from 'node:module';
import type { Input } from '../../model/inputs.ts';
import { callers, type Caller, type Role } from './callers.ts';
import { observePaths, type PathUse } from './files.ts';
import { observeEscapes, type Escape } from './unobservable.ts';
import { keepVariablesCloneable, observeVariables } from './variables.ts';

/** `compiling` is loading a config or transforming a file. `running` is a test or a global set-up. */
export type Activity = 'compiling' | 'running';

/** Later runs may use an input without reading it, if the `process` or a package's file has kept it. */
export type Lifetime = 'run' | 'process' | { keptBy: string };

export interface InputSink {
  /** Undefined while reads do not count. */
  activity(): Activity | undefined;
  /** Whether an input is already known to count for the whole process. */
  has(input: Input): boolean;
  /** Whether a file that this caller reads is accounted for as a module instead. */
  isLoadingModule(caller: Caller, file: string, lifetime: Lifetime): boolean;
  add(input: Input, lifetime: Lifetime): void;
  onAddon?(): void;
}

/** How far from a runner's function, such as Vite's `loadEnv`, its caller is looked for. */
const NEAR_FRAMES = 3;
/** Node's own, for its watch mode. Taking a stack each time would slow every load. */
const READ_ON_EACH_IMPORT = 'WATCH_REPORT_DEPENDENCIES';

const isOneOf = (caller: Caller | undefined, ...roles: Role[]): boolean =>
  caller !== undefined && roles.includes(caller.role);

/** The project's modules are evaluated again for each test file, but a dependency is not. */
function lifetimeOf(stack: Caller[], activity: Activity): Lifetime {
  if (activity === 'compiling' || isOneOf(stack[0], 'import')) return 'process';
  const outsider = stack.find((caller) => !isOneOf(caller, 'project', 'require', 'import', 'own'));
  if (outsider?.role === 'dependency') return { keptBy: outsider.file };
  return !outsider || outsider.role === 'runner' ? 'run' : 'process';
}

function notePath(sink: InputSink, use: PathUse, file: string): void {
  const activity = sink.activity();
  if (!activity || sink.has(`${use === 'stat' ? 'file' : use}:${file}`)) return;
  const stack = callers();
  const [caller] = stack;
  const lifetime = lifetimeOf(stack, activity);
  const isCompiling = activity === 'compiling';
  if (caller && use !== 'import') {
    if (caller.role === 'own' || sink.isLoadingModule(caller, file, lifetime)) return;
    // Resolvers probe many paths for each import. A module's namesakes are compared in their place.
    const isResolving =
      isOneOf(caller, 'require', 'import') || (isCompiling && caller.role === 'runner');
    if (isResolving && use !== 'file') return;
    if (isCompiling && caller.role === 'compiler' && !(use === 'file' && file.endsWith('.json')))
      return;
  }
  const statKind = isCompiling && caller?.role !== 'project' ? 'entry' : 'file';
  const kind = use === 'stat' ? statKind : use;
  sink.add(`${kind}:${file}`, lifetime);
  if (kind === 'file' && lifetime !== 'run') sink.add(`cached:${file}`, lifetime);
}

function noteEscape(sink: InputSink, escape: Escape): void {
  const activity = sink.activity();
  if (!activity) return;
  const stack = callers();
  const caller = stack.find((each) => !isOneOf(each, 'require', 'import'));
  // What native compilers read is covered by a list of their config files.
  const isCompiler = activity === 'compiling' && isOneOf(caller, 'compiler', 'runner');
  if (isCompiler || caller?.role === 'own') return;
  if (escape === 'addon' && activity === 'running') sink.onAddon?.();
  // An addon stays loaded, and `fetch` keeps its connections open.
  sink.add('unknown:files', escape === 'process' ? lifetimeOf(stack, activity) : 'process');
}

/** Runners and their helpers look at dozens of variables, some of which change with each CI job. */
function countsAsRead(stack: Caller[], activity: Activity, isListing: boolean): boolean {
  switch (stack[0]?.role) {
    case 'project':
    case 'dependency':
      return true;
    case 'compiler':
      return activity === 'running';
    case 'runner':
      return stack.slice(0, NEAR_FRAMES).some((caller) => isOneOf(caller, 'project', 'dependency'));
    case 'helper': {
      const user = stack.find((caller) => isOneOf(caller, 'project', 'dependency', 'compiler'));
      return !isListing && activity === 'running' && user?.role === 'project';
    }
    default:
      return false;
  }
}

export function observeEnvironment(process: NodeJS.Process, sink: InputSink): void {
  observeVariables(process, {
    onListing() {
      const activity = sink.activity();
      const stack = activity ? callers() : [];
      if (!activity || !countsAsRead(stack, activity, true)) return false;
      const lister = stack.find((caller) => caller.role !== 'runner') ?? stack[0];
      sink.add(`variables:${lister?.file}`, lifetimeOf(stack, activity));
      return true;
    },
    // A named variable counts for the process, so that code in a hot loop needs no stack taken.
    onRead(name, wasListed) {
      const activity = sink.activity();
      if (!activity || wasListed || name === READ_ON_EACH_IMPORT || sink.has(`env:${name}`)) return;
      if (countsAsRead(callers(), activity, false)) sink.add(`env:${name}`, 'process');
    },
  });
}

/** Patches Node for good, so it is called once in a process. */
export function observeProcess(sink: InputSink): void {
  observePaths((use, file) => notePath(sink, use, file));
  observeEscapes((escape) => noteEscape(sink, escape));
  observeEnvironment(process, sink);
  keepVariablesCloneable();
  syncBuiltinESMExports();
}
