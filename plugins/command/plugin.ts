// Any other test program that the script starts, or a command line for the shell.
import { plugAndPlayOptions } from '../../src/config/installed.ts';
import { readManifest } from '../../src/config/project.ts';
import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { COMPILER_VARIABLES } from '../command-line.ts';
import { isAngularOnVitest, withReporter } from '../vitest/plain/angular.ts';

/** The runners that watch unless a flag tells them not to. */
const RUN_ONCE: [RegExp, string][] = [
  [/\bng(?:\.js)? test/, '--watch=false'],
  [/\bkarma start/, '--single-run'],
];

function quoted(text: string): string {
  if (/^[\w@+=:,./-]+$/.test(text)) return text;
  return process.platform === 'win32'
    ? `"${text.replaceAll('"', '""')}"`
    : `'${text.replaceAll("'", `'"'"'`)}'`;
}

export const plugin: RunnerPlugin = {
  name: 'command',
  title: 'a test command',
  // With no runner that it knows, flipmut runs the whole script, so this list need not be complete.
  signs: {
    script:
      /^(?:ava|tap|tape|uvu|jasmine|qunit|lab|karma|borp|poku|wtr|web-test-runner|(?:ng|ember|vue-cli-service) test\S*)(?: |$)/,
  },
  whyReruns: (request) =>
    isAngularOnVitest(request) ? "Angular's builder starts Vitest" : undefined,
  plainCommand(request, scratchDirectory) {
    const { root, testCommand, launcher, nodeFlags = [], filters, runnerArgs } = request;
    const words = [...filters, ...runnerArgs];
    if (launcher) {
      const once = RUN_ONCE.flatMap(([sign, flag]) => (sign.test(launcher.join(' ')) ? flag : []));
      const args = [...nodeFlags, ...launcher, ...words, ...once];
      const command = { file: process.execPath, args, env: COMPILER_VARIABLES };
      return isAngularOnVitest(request) ? withReporter(command, scratchDirectory) : command;
    }
    const line = [testCommand, ...words.map(quoted)].join(' ');
    const { name = '', version = '' } = readManifest(root);
    const env = { ...COMPILER_VARIABLES, npm_package_name: name, npm_package_version: version };
    // Without node_modules only Yarn knows the programs. A Yarn that started flipmut has named them.
    if (plugAndPlayOptions(root).length > 0 && !process.env['BERRY_BIN_FOLDER'])
      return { file: 'yarn', args: ['exec', line], env };
    return { file: line, args: [], shell: true, env };
  },
};
