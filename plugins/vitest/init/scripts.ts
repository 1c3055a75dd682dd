// The scripts in `package.json` that keep `vitest --mutate` working.
import { applyEdit } from '../../../src/model/mutant.ts';
import { replacing } from '../../../src/analysis/text.ts';
import { settingOf } from '../../../src/commands/init/config-object.ts';
import type { Step } from '../../../src/model/plugin.ts';

/** Silent and successful where flipmut is not installed, as in a production install. */
const PREPARE = `node -e "import('flipmut/launcher').catch(() => {})"`;
export const AS_VITEST = 'flipmut --as-vitest';

/** Gives a script the command that `change` returns. Undefined stands for no such script. */
function withScript(
  source: string,
  name: string,
  change: (command?: string) => string | undefined,
): string {
  const { value, added, removed } = settingOf('package.json', source, name, 'scripts');
  const before = value?.type === 'StringLiteral' ? value.value : undefined;
  const after = change(before);
  if (after === before) return source;
  if (after === undefined) return removed();
  const text = JSON.stringify(after);
  return value ? applyEdit(source, replacing(value, text)) : (added(text) ?? source);
}

/** Our command goes first: it cannot fail, so the script's exit code and operators keep their meaning. */
function withLauncher(command = ''): string {
  if (command.includes('flipmut/launcher')) return command;
  return command.trim() ? `${PREPARE} && ${command}` : PREPARE;
}

const withoutLauncher = (command?: string): string | undefined =>
  command === PREPARE
    ? undefined
    : command?.replace(`${PREPARE} && `, '').replace(` && ${PREPARE}`, '');

/**
 * Yarn 2 and later never run `node_modules/.bin`, and `pnpm add` writes it anew without running
 * `prepare`. Both prefer a script to a program of the same name, so a script can be the launcher.
 * Each step undoes its work under any manager, since the project may have changed to another.
 */
export const scriptSteps = (file: string, manager: string): Step[] => [
  {
    file,
    what: 'a "prepare" step that installs the launcher',
    apply: (source) =>
      manager === 'yarn' ? source : withScript(source ?? '{}\n', 'prepare', withLauncher),
    undo: (source) => source && withScript(source, 'prepare', withoutLauncher),
  },
  {
    file,
    what: 'a "vitest" script that knows --mutate',
    apply: (source) =>
      source && manager !== 'npm'
        ? withScript(source, 'vitest', (own) => own ?? AS_VITEST)
        : source,
    undo: (source) =>
      source && withScript(source, 'vitest', (own) => (own === AS_VITEST ? undefined : own)),
  },
];
