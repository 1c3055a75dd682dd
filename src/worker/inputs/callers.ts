// Tells from the stack whose code is making a call.
import { fileURLToPath } from 'node:url';
import { packageOf } from '../../model/packages.ts';

/**
 * - `own`: flipmut
 * - `require`, `import`: Node's module loaders
 * - `runner`: Vitest, Vite or Jest
 * - `helper`: a package for colours, logging or telling the CI service, which runners use too
 * - `compiler`: a package that is native, or that reads a whole project to compile one file
 */
export type Role =
  'own' | 'require' | 'import' | 'runner' | 'helper' | 'compiler' | 'dependency' | 'project';

export interface Caller {
  role: Role;
  /** Empty outside `node_modules`. */
  packageName: string;
  file: string;
}

const RealError = Error;
const { captureStackTrace } = Error;
const MAX_FRAMES = 30;

const OWN_URL = new URL('../../..', import.meta.url).href;
export const OWN_FOLDER = fileURLToPath(OWN_URL);

const anyOf = (names: string): RegExp => new RegExp(`^(?:${names.split(/\s+/).join('|')})$`);

const PACKAGE_ROLES: [Role, RegExp][] = [
  // Vite evaluates a bundle of the project's config from here.
  ['project', anyOf('\\.vite-temp')],
  [
    'runner',
    anyOf(`@vitest/.* vitest vite vite-node chai tinypool tinyspy @jest/.* jest expect pretty-format
      jest-(?:circus|cli|config|each|environment-(?:node|jsdom)|haste-map|message-util|mock)
      jest-(?:pnp-resolver|resolve|runner|runtime|snapshot|util|validate|worker)
      source-map-support pirates`),
  ],
  ['helper', anyOf('chalk supports-color picocolors tinyrainbow debug obug ci-info std-env')],
  [
    'compiler',
    anyOf(`typescript ts-jest ts-node jest-preset-angular esbuild rollup rolldown lightningcss
      sass-embedded @swc/core oxc-.* @tailwindcss/oxide unrs-resolver detect-libc`),
  ],
];
/** Files whose functions only pass calls on. */
const WRAPPER = /\/worker\/(?:inputs\/[\w-]+|patch|entry-points)\.js$|[\\/]graceful-fs[\\/]/;
const INTERCEPT = `${OWN_URL}src/worker/patch.js`;

function describe(file: string): Caller | null {
  const as = (role: Role, packageName = ''): Caller => ({
    role,
    packageName,
    file: file.startsWith('file:') ? fileURLToPath(file) : file,
  });
  if (file.startsWith('node:internal/modules/'))
    return as(file.includes('/esm/') ? 'import' : 'require');
  if (file.startsWith('node:') || WRAPPER.test(file)) return null;
  if (file.startsWith(OWN_URL)) return as('own');
  const name = packageOf(file);
  if (!name) return as('project');
  return as(PACKAGE_ROLES.find(([, names]) => names.test(name))?.[0] ?? 'dependency', name);
}

const described: Record<string, Caller | null> = Object.create(null);

/** The nearest first, without Node's own functions. Plain loops, since a test may have broken built-ins. */
export function callers(): Caller[] {
  const { prepareStackTrace, stackTraceLimit } = RealError;
  const holder: { stack?: NodeJS.CallSite[] } = {};
  RealError.prepareStackTrace = (_error, sites) => sites;
  RealError.stackTraceLimit = MAX_FRAMES;
  captureStackTrace(holder);
  const sites = holder.stack!;
  RealError.prepareStackTrace = prepareStackTrace;
  RealError.stackTraceLimit = stackTraceLimit;
  // V8 gives only text while it formats another stack, for which sources are read to map them.
  if (typeof sites !== 'object') return [{ role: 'own', packageName: '', file: '' }];
  const found: Caller[] = [];
  const fileAt = (index: number): string | null | undefined => sites[index]?.getFileName();
  for (let index = 0; index < sites.length; index++) {
    const file = fileAt(index);
    const isPassingOn = fileAt(index - 1) === INTERCEPT && fileAt(index - 2) === INTERCEPT;
    if (!file || (isPassingOn && file.startsWith(OWN_URL))) continue;
    const caller = file in described ? described[file] : (described[file] = describe(file));
    if (caller) found[found.length] = caller;
  }
  return found;
}
