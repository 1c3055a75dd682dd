import path from 'node:path';
import { folderOf } from '../../src/config/script/request.ts';
import { relativeTo } from '../../src/model/paths.ts';
import type { RunnerPlugin } from '../../src/model/plugin.ts';
import { COMPILER_VARIABLES, programOf } from '../command-line.ts';

export const plugin: RunnerPlugin = {
  name: 'node',
  title: "Node's test runner",
  signs: { script: /^(?:node|tsx) (?:.* )?--test(?: |$)/ },
  flags: {
    aliases: { r: 'require', C: 'conditions' },
    switches:
      /^(?:test|testOnly|testForceExit|testUpdateSnapshots|watch|experimental(?!Loader|ConfigFile|DefaultType|TestIsolation|SpecifierResolution).*|enable.*|expose.*|trace.*|(?:throw|pending)Deprecation|harmony.*)$/,
    dropped:
      /^(?:test|watch.*|inspect.*|testReporter.*|testUpdateSnapshots|testCoverage.*|experimentalTestCoverage)$/,
  },
  plainCommand(request, _scratchDirectory, only) {
    const { filters, runnerArgs } = request;
    // Since Node 21 each file is read as a glob.
    const isGlob = parseInt(process.versions.node) > 20;
    const files = only?.files
      .map((file) => relativeTo(folderOf(request), path.join(request.root, file)))
      .map((file) => (isGlob ? file.replace(/[[*?(]/g, '[$&]') : file));
    const launcher = request.script?.program === 'tsx' ? [programOf('tsx', request)] : [];
    return {
      file: process.execPath,
      args: [...launcher, ...runnerArgs, '--test', ...(files ?? filters)],
      env: COMPILER_VARIABLES,
      testFileProbe: path.join(import.meta.dirname, 'test-file-probe.js'),
    };
  },
};
