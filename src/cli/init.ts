import fs from 'node:fs';
import path from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { configFileIn } from '../config/config-file.ts';
import { toggle, settingsFrom } from '../config/options.ts';
import { chooseRunner, findRunnerPackage } from '../config/plugins.ts';
import { runCommandOf } from '../config/package-manager.ts';
import { readManifest } from '../config/project.ts';
import { FlipmutError, messageOf } from '../model/errors.ts';
import { locateProject } from '../config/session.ts';
import { ignoreRulesStep } from '../commands/init/ignore-rules.ts';
import type { Step } from '../model/plugin.ts';
import { strykerMigration } from '../commands/init/stryker-config.ts';
import { defineCommand } from './command.ts';

/**
 * Works out a step's result without writing it, so that one bad file leaves all untouched. `planned`
 * holds the texts that earlier steps will leave.
 */
function plan(
  step: Step,
  undo: boolean,
  planned: Map<string, string | undefined>,
): { message: string; write?(): void } | undefined {
  const name = path.relative(process.cwd(), step.file);
  const onDisk = fs.existsSync(step.file) ? fs.readFileSync(step.file, 'utf8') : undefined;
  const before = planned.has(step.file) ? planned.get(step.file) : onDisk;
  let after: string | undefined;
  try {
    after = undo ? step.undo(before) : step.apply(before);
  } catch (error) {
    if (error instanceof FlipmutError) return { message: `Left ${name} alone. ${error.message}` };
    throw new FlipmutError(`${name} could not be read: ${messageOf(error)}. Nothing was changed.`);
  }
  if (after === before) return undefined;
  planned.set(step.file, after);
  const added = [`Added ${step.what} to ${name}.`, ...(step.details ?? [])].join('\n  ');
  return {
    message: undo ? `Removed ${step.what} from ${name}.` : added,
    write: () =>
      after === undefined ? fs.rmSync(step.file) : writeFileAtomic.sync(step.file, after),
  };
}

export const command = defineCommand({
  flags: { undo: toggle('Take back all that init added') },
  async run(args) {
    const undo = args.flags.undo ?? false;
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
    const [{ plugin, folder }] = (await chooseRunner(root, settings)).suites;
    // A workspace's packages have configs of their own, and "flipmut" at its root needs none.
    const planInit = folder === '.' ? plugin.init : undefined;
    if (!undo && planInit) findRunnerPackage(plugin, root);

    const run = runCommandOf(root);
    const { steps = [], finish, usage = `${run} flipmut` } = (await planInit?.(root, config)) ?? {};
    if (stryker) steps.unshift(stryker.step);
    const planned = new Map<string, string | undefined>();
    const plans = [...steps, ignoreRulesStep(root)].flatMap(
      (step) => plan(step, undo, planned) ?? [],
    );
    for (const { write } of plans) write?.();
    const messages = plans.map(({ message }) => message).concat(finish?.(undo) ?? []);
    if (messages.length === 0)
      messages.push(undo ? 'Nothing to undo.' : 'Already set up; nothing changed.');
    if (!undo) messages.push(`Run "${usage}". "${run} flipmut init --undo" takes this back.`);
    console.log(messages.join('\n'));
  },
});
