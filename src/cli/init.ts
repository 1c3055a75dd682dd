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

/** Makes every step in memory before it writes, so that one bad file leaves all untouched. */
function takeSteps(steps: Step[], undo: boolean): string[] {
  const edited = new Map<string, string | undefined>();
  const messages = steps.flatMap(({ file, what, details = [], ...step }) => {
    const name = path.relative(process.cwd(), file);
    const onDisk = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
    const before = edited.has(file) ? edited.get(file) : onDisk;
    try {
      const after = undo ? step.undo(before) : step.apply(before);
      if (after === before) return [];
      edited.set(file, after);
    } catch (error) {
      if (error instanceof FlipmutError) return `Left ${name} alone. ${error.message}`;
      throw new FlipmutError(
        `${name} could not be read: ${messageOf(error)}. Nothing was changed.`,
      );
    }
    return undo
      ? `Removed ${what} from ${name}.`
      : [`Added ${what} to ${name}.`, ...details].join('\n  ');
  });
  for (const [file, text] of edited)
    if (text === undefined) fs.rmSync(file);
    else writeFileAtomic.sync(file, text);
  return messages;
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
    const messages = takeSteps([...steps, ignoreRulesStep(root)], undo).concat(
      finish?.(undo) ?? [],
    );
    if (messages.length === 0)
      messages.push(undo ? 'Nothing to undo.' : 'Already set up; nothing changed.');
    if (!undo) messages.push(`Run "${usage}". "${run} flipmut init --undo" takes this back.`);
    console.log(messages.join('\n'));
  },
});
