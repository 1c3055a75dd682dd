import type { FlagSyntax } from '../../src/model/plugin.ts';

export const flags: FlagSyntax = {
  projectFlag: '--selectProjects',
  aliases: {
    b: 'bail',
    c: 'config',
    i: 'runInBand',
    o: 'onlyChanged',
    t: 'testNamePattern',
    u: 'updateSnapshot',
    w: 'maxWorkers',
  },
  switches:
    /^(?:[ef]|all|automock|bail|cache|ci|(?:clear|reset|restore)Mocks|(?:collectC|c)overage|colors?|debug|detect\w+|errorOnDeprecated|expand|forceExit|injectGlobals|json|lastCommit|logHeapUsage|noStackTrace|notify|only\w+|passWithNoTests|randomize|resetModules|runInBand|runTestsByPath|showSeed|silent|updateSnapshot|useStderr|verbose|watch(?:All|man)?|workerThreads)$/,
  lists:
    /^(?:(?:select|ignore)Projects|projects|roots|(?:coverageR|r)eporters|setupFiles\w*|testMatch|testRegex|\w+Patterns?(?<!testNamePattern)|module(?:Directories|FileExtensions|Paths)|snapshotSerializers)$/,
  dropped:
    /^(?:bail|collectCoverage|coverage\w*|watch(?:All)?|updateSnapshot|reporters|json|outputFile|testResultsProcessor|verbose|notify|onlyChanged|changedSince|lastCommit|logHeapUsage|cache|cacheDirectory|debug)$/,
};
