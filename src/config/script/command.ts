// The command that runs a test script under the preload.
import fs from 'node:fs';
import path from 'node:path';
import type { PlainCommand, RunnerPlugin } from '../../model/plugin.ts';
import type { Program } from '../process-tree.ts';
import type { PreloadSettings } from './notes.ts';

const PRELOAD = path.join(import.meta.dirname, 'preload.cjs');
export const PRELOAD_FOLDER = 'flipmut-script';

/**
 * A task runner would replay a cached result without starting the tests, and would cache a pass for
 * tests that never ran. pnpm would install, since the copy's packages are links.
 */
const withoutCaches = (folder: string): NodeJS.ProcessEnv => ({
  TURBO_FORCE: 'true',
  TURBO_REMOTE_CACHE_READ_ONLY: 'true',
  TURBO_CACHE: undefined,
  TURBO_TOKEN: undefined,
  TURBO_CACHE_DIR: path.join(folder, 'turbo'),
  TURBO_DAEMON: 'false',
  TURBO_TELEMETRY_DISABLED: '1',
  NX_SKIP_NX_CACHE: 'true',
  NX_SKIP_REMOTE_CACHE: 'true',
  NX_NO_CLOUD: 'true',
  NX_DAEMON: 'false',
  NX_CACHE_DIRECTORY: path.join(folder, 'nx'),
  NX_WORKSPACE_DATA_DIRECTORY: path.join(folder, 'nx-data'),
  WIREIT_CACHE: 'none',
  npm_config_update_notifier: 'false',
  // npm would remove the user's older logs to make room for these.
  npm_config_logs_dir: path.join(folder, 'npm-logs'),
  npm_config_verify_deps_before_run: 'false',
  pnpm_config_verify_deps_before_run: 'false',
});

/** A script that sets NODE_OPTIONS drops the preload, so the first `node` on the PATH loads it too. */
function writeShim(file: string, entry: string): void {
  const quoted = (text: string): string => `'${text.replaceAll("'", `'"'"'`)}'`;
  const text = file.endsWith('.cmd')
    ? `@"${process.execPath}" "--require=${entry}" %*\r\n`
    : `#!/bin/sh\nexec ${quoted(process.execPath)} ${quoted(`--require=${entry}`)} "$@"\n`;
  fs.writeFileSync(file, text, { mode: 0o755 });
}

/** Without `runsTests`, the script does all but run its tests. */
export function underPreload(
  program: Program,
  plugins: RunnerPlugin[],
  scratch: string,
  own: Pick<PreloadSettings, 'runsTests' | 'notesFolder' | 'guardedRoot'>,
): PlainCommand {
  const folder = path.join(scratch, `${PRELOAD_FOLDER}-${own.runsTests ? 'all' : 'rest'}`);
  const entry = path.join(folder, 'preload.cjs');
  // Task runners hold back unknown variables, so the settings go in the file.
  const settings: PreloadSettings = {
    option: `--require=${JSON.stringify(entry)}`,
    nodeShim: path.join(folder, process.platform === 'win32' ? 'node.cmd' : 'node'),
    signs: plugins.flatMap(({ name, signs: { script } }) =>
      script ? [[name, script.source]] : [],
    ),
    ...own,
  };
  if (!fs.existsSync(entry)) {
    fs.mkdirSync(folder, { recursive: true });
    writeShim(settings.nodeShim, entry);
    fs.writeFileSync(entry, `require(${JSON.stringify(PRELOAD)})(${JSON.stringify(settings)});`);
  }
  const env = {
    ...withoutCaches(folder),
    PATH: [folder, process.env['PATH']].join(path.delimiter),
    NODE_OPTIONS: `${settings.option} ${process.env['NODE_OPTIONS'] ?? ''}`.trim(),
  };
  return { args: [], ...program, env };
}
