/**
 * Something that a run of a test file depended on, as `kind:name`.
 *
 * - `module`: a file that was loaded as code
 * - `function`: the probe of an instrumented function that was entered
 * - `file`, `folder`, `tree`: a file's content, a folder's names, or all that is below a folder
 * - `entry`: whether a path exists, and as what
 * - `named`: where the project has entries of this name, in place of a search through many folders
 * - `import`: a path, perhaps without its extension, that could not be imported
 * - `env`: an environment variable, or `*` where reads cannot be observed
 * - `variables`: a file whose code lists or copies `process.env`
 * - `package`: the folder of an installed package that was loaded
 * - `clock`: `date`, if the real date was read
 * - `cached`: a `file` whose reader may keep it for as long as the process lives
 * - `written`: a file that the config would have written
 * - `unknown`: `functions` for a run that never reported, `files` for reads that cannot be observed
 */
export type Input = `${InputKind}:${string}`;
export type InputKind =
  | 'module'
  | 'function'
  | 'file'
  | 'folder'
  | 'tree'
  | 'entry'
  | 'named'
  | 'import'
  | 'env'
  | 'variables'
  | 'package'
  | 'clock'
  | 'cached'
  | 'written'
  | 'unknown';

export function splitInput(input: Input): [kind: InputKind, name: string] {
  const colon = input.indexOf(':');
  return [input.slice(0, colon) as InputKind, input.slice(colon + 1)];
}

export const namesOf = (kind: InputKind, inputs: Iterable<Input>): string[] =>
  [...inputs].map(splitInput).flatMap(([own, name]) => (own === kind ? [name] : []));
