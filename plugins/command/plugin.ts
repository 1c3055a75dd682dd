// Any command line, run by the shell as a package manager would run a script.
import { plugAndPlayOptions } from '../../src/config/installed.ts';
import { packageVariables } from '../../src/config/script/request.ts';
import { quoted } from '../../src/config/shell-words.ts';
import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { COMPILER_VARIABLES } from '../command-line.ts';

export const plugin: RunnerPlugin = {
  name: 'command',
  title: 'a test command',
  signs: {},
  plainCommand(request) {
    const { root, testCommand, filters, runnerArgs } = request;
    const line = [testCommand, ...[...filters, ...runnerArgs].map(quoted)].join(' ');
    const env = { ...COMPILER_VARIABLES, ...packageVariables(root) };
    // Without node_modules only Yarn knows the programs. A Yarn that started flipmut has named them.
    if (plugAndPlayOptions(root).length > 0 && !process.env['BERRY_BIN_FOLDER'])
      return { file: 'yarn', args: ['exec', line], env };
    return process.platform === 'win32'
      ? { file: process.env['ComSpec'] ?? 'cmd.exe', args: ['/d', '/c', line], env }
      : { file: 'sh', args: ['-c', line], env };
  },
};
