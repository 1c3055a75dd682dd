import type { FlagSyntax } from '../../src/model/plugin.ts';

export const flags: FlagSyntax = {
  subcommands: ['run', 'watch', 'dev'],
  projectFlag: '--project',
  aliases: { c: 'config', r: 'root', t: 'testNamePattern', u: 'update', w: 'watch' },
  switches:
    /^(?:allowOnly|cache|color|coverage(?:\.(?:enabled|all|clean))?|dangerouslyIgnoreUnhandledErrors|disableConsoleIntercept|dom|fileParallelism|globals|hideSkippedTests|isolate|logHeapUsage|open|passWithNoTests|run|silent|typecheck(?:\.enabled)?|ui|update|watch)$/,
  dropped:
    /^(?:mutate.*|run|watch|update|ui|open|api|bail|cache|changed|coverage.*|reporters?|outputFile.*|silent|typecheck.*|inspect.*|logHeapUsage)$/,
};
