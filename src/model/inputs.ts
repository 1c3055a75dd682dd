/**
 * One thing that a run of a test file depended on, as `kind:name`.
 *
 * - `module`: a file that was loaded as code
 * - `function`: the probe of an instrumented function that was entered
 * - `file`, `folder`, `tree`: a file's content, a folder's names, or all that is below a folder
 * - `env`: an environment variable, or `*` for all of them
 * - `written`: a file or folder that the run made or changed
 * - `unknown`: `functions` for a run that never reported, `files` for code that was not watched
 */
export type Input = `${InputKind}:${string}`;
export type InputKind =
  'module' | 'function' | 'file' | 'folder' | 'tree' | 'env' | 'written' | 'unknown';

export function splitInput(input: Input): [kind: InputKind, name: string] {
  const colon = input.indexOf(':');
  return [input.slice(0, colon) as InputKind, input.slice(colon + 1)];
}
