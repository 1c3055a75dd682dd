// The files that serve a Jest project's tests, and so are not the product's code.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { requireJest, type ProjectConfig } from './internals.ts';
import type { JestProject } from './load.ts';

export function environmentPragmasOf(testFile: string): { name?: string; options?: string } {
  const docblock = /^\s*\/\*[^]*?\*\//.exec(fs.readFileSync(testFile, 'utf8'))?.[0] ?? '';
  return {
    name: /@jest-environment\s+(\S+?)(?=\s|\*\/)/.exec(docblock)?.[1],
    // The options may go on over several lines.
    options: /@jest-environment-options\s+([^]*?)(?=\n[\s*]*@|\*\/)/.exec(docblock)?.[1],
  };
}

/** The project's own file that a test file names as its environment, if it names one. */
export function environmentFileOf({ rootDir }: ProjectConfig, testFile: string): string[] {
  const name = environmentPragmasOf(testFile).name?.replace('<rootDir>', rootDir);
  if (!name || !(name.startsWith('.') || path.isAbsolute(name))) return [];
  try {
    return [createRequire(import.meta.url).resolve(path.resolve(rootDir, name))];
  } catch {
    return []; // Running the file will show what is wrong with it.
  }
}

/** What Jest loads for a test file besides the file itself. */
export function setupFilesOf(config: ProjectConfig, testFile: string): string[] {
  return [...sharedFilesOf(config), ...environmentFileOf(config, testFile)];
}

function sharedFilesOf(config: ProjectConfig): string[] {
  return [
    ...config.setupFiles,
    ...config.setupFilesAfterEnv,
    ...config.snapshotSerializers,
    ...config.transform.map(([, transformer]) => transformer),
    config.testEnvironment,
    config.testRunner,
    config.runner,
    config.runtime,
    config.resolver,
    config.snapshotResolver,
    config.globalSetup,
    config.globalTeardown,
  ].flatMap((file) => file ?? []);
}

export function supportFilesOf(
  { globalConfig, contexts }: JestProject,
  jestFolder: string,
): string[] {
  const { SearchSource } = requireJest('@jest/core', jestFolder);
  const ofProjects = contexts.flatMap((context) => {
    const { config, hasteFS } = context;
    const search = new SearchSource(context);
    const tests = hasteFS.getAllFiles().filter((file) => search.isTestFilePath(file));
    return [
      ...tests,
      ...tests.flatMap((file) => environmentFileOf(config, file)),
      ...sharedFilesOf(config),
      config.dependencyExtractor,
      config.haste.hasteImplModulePath,
      config.haste.hasteMapModulePath,
    ];
  });
  return [
    ...ofProjects,
    globalConfig.globalSetup,
    globalConfig.globalTeardown,
    globalConfig.filter,
    globalConfig.testSequencer,
    globalConfig.testResultsProcessor,
    ...(globalConfig.reporters ?? []).map(([file]) => file),
    ...(globalConfig.watchPlugins ?? []).map((plugin) => plugin.path),
  ].flatMap((file) => (file && path.isAbsolute(file) ? file : []));
}
