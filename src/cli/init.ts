import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { configFileIn } from '../config/config-file.ts';
import { toggle, settingsFrom } from '../config/options.ts';
import { detectRunner, findRunnerPackage, readManifest } from '../config/project.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { locateProject } from '../config/session.ts';
import { ignoreRulesStep } from '../commands/init/ignore-rules.ts';
import { jestReporterStep } from '../commands/init/jest-config.ts';
import { installLauncher, removeLauncher } from '../commands/init/launcher.ts';
import { prepareScriptStep } from '../commands/init/prepare-script.ts';
import type { Step } from '../commands/init/step.ts';
import { strykerMigration } from '../commands/init/stryker-config.ts';
import { vitestPluginStep } from '../commands/init/vitest-config.ts';
import type { Command } from './command.ts';

/** Works out a step's result without writing it, so that one bad file leaves all untouched. */
function plan(step: Step, undo: boolean): { message: string; write?(): void } | undefined {
  const name = path.relative(process.cwd(), step.file);
  const before = fs.existsSync(step.file) ? fs.readFileSync(step.file, 'utf8') : undefined;
  let after: string | undefined;
  try {
    after = undo ? step.undo(before) : step.apply(before);
  } catch (error) {
    if (error instanceof FlipmutError) return { message: `Left ${name} alone. ${error.message}` };
    throw new FlipmutError(`${name} could not be read: ${messageOf(error)}. Nothing was changed.`);
  }
  if (after === before) return undefined;
  const added = [`Added ${step.what} to ${name}.`, ...(step.details ?? [])].join('\n  ');
  return {
    message: undo ? `Removed ${step.what} from ${name}.` : added,
    write: () =>
      after === undefined ? fs.rmSync(step.file) : writeFileAtomic.sync(step.file, after),
  };
}

export const command: Command = {
  flags: { undo: toggle('Take back all that init added') },
  async run(args) {
    const undo = args.flags['undo'] === true;
    const { root, fromFile, options } = await locateProject(process.cwd(), args.options);
    // A StrykerJS config that no longer loads matters only while there is none of our own.
    const hasConfig = configFileIn(root) !== undefined;
    const stryker = await strykerMigration(root).catch((error: unknown) => {
      if (undo || hasConfig) return undefined;
      throw error;
    });
    const settings = settingsFrom(hasConfig ? fromFile : (stryker?.options ?? {}), options);
    const config = settings.config && path.resolve(root, settings.config);
    readManifest(root);
    const runner = settings.runner ?? detectRunner(root, config);
    if (!undo) findRunnerPackage(runner, root);

    const steps =
      runner === 'vitest'
        ? [vitestPluginStep(root, config), prepareScriptStep(root)]
        : [jestReporterStep(root, config)];
    if (stryker) steps.unshift(stryker.step);
    const plans = [...steps, ignoreRulesStep(root)].flatMap((step) => plan(step, undo) ?? []);
    for (const { write } of plans) write?.();
    const messages = plans.map(({ message }) => message);
    if (runner === 'vitest' && (undo ? removeLauncher : installLauncher)(root)) {
      messages.push(`${undo ? 'Removed' : 'Installed'} the launcher at node_modules/.bin/vitest.`);
    }
    if (messages.length === 0)
      messages.push(undo ? 'Nothing to undo.' : 'Already set up; nothing changed.');
    // Windows shells have no `NAME=value command`.
    const withJest = process.platform === 'win32' ? 'npx flipmut' : 'FLIPMUT=1 npx jest';
    if (!undo)
      messages.push(
        `Run "${runner === 'vitest' ? 'npx vitest --mutate' : withJest}". "npx flipmut init --undo" takes this back.`,
      );
    console.log(messages.join('\n'));
    return 0;
  },
};
