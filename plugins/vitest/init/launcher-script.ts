/**
 * The launcher's code. It is copied as text, so that it keeps working when flipmut is removed, and
 * must use nothing from outside itself. Vitest rejects unknown flags before any config loads.
 */
export async function launch(
  binFolder: string,
  toProject: string,
  nodePath: string,
): Promise<void> {
  const { createRequire, runMain } = await import('node:module');
  const { delimiter, dirname, join } = await import('node:path');
  const require = createRequire(join(binFolder, toProject, 'package.json'));
  const fileIn = (name: string, file: string): string =>
    join(dirname(require.resolve(`${name}/package.json`)), file);
  const args = process.argv.slice(2);
  if (nodePath)
    process.env['NODE_PATH'] = [nodePath, process.env['NODE_PATH']].filter(Boolean).join(delimiter);
  if (args.some((argument) => /^--mutate(?:$|[=.])/.test(argument))) {
    let entry: string;
    try {
      entry = fileIn('flipmut', 'dist/src/cli/from-vitest.js');
    } catch {
      console.error(
        '--mutate needs flipmut, which is not installed. Install it with "npm install -D flipmut".',
      );
      process.exit(2);
    }
    await require(entry).runFromVitest(args);
  }
  process.argv[1] = fileIn('vitest', 'vitest.mjs');
  runMain(process.argv[1]);
}
