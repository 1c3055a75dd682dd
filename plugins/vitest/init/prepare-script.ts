import path from 'node:path';
import type { ObjectExpression, StringLiteral } from '@babel/types';
import { applyEdit } from '../../../src/model/mutant.ts';
import { endOf, startOf } from '../../../src/analysis/path.ts';
import { configObjectOf } from '../../../src/commands/init/config-object.ts';
import { propertyOf, withItem, withoutItem } from '../../../src/commands/init/object-edits.ts';
import type { Step } from '../../../src/model/plugin.ts';

/** Silent and successful where flipmut is not installed, as in a production install. */
const COMMAND = `node -e "import('flipmut/launcher').catch(() => {})"`;

function locate(
  file: string,
  source: string,
): { manifest: ObjectExpression; scripts?: ObjectExpression; prepare?: StringLiteral } {
  const manifest = configObjectOf(file, source).object!;
  const scripts = propertyOf(manifest, 'scripts')?.value as ObjectExpression | undefined;
  return {
    manifest,
    scripts,
    prepare: (scripts && propertyOf(scripts, 'prepare'))?.value as StringLiteral | undefined,
  };
}

const withValue = (source: string, node: StringLiteral, value: string): string =>
  applyEdit(source, { start: startOf(node), end: endOf(node), text: JSON.stringify(value) });

export function prepareScriptStep(root: string): Step {
  const file = path.join(root, 'package.json');
  return {
    file,
    what: 'a "prepare" step that installs the launcher',
    apply(source = '{}\n') {
      const { manifest, scripts, prepare } = locate(file, source);
      const entry = `"prepare": ${JSON.stringify(COMMAND)}`;
      if (!scripts) return withItem(source, manifest, `"scripts": { ${entry} }`);
      if (!prepare) return withItem(source, scripts, entry);
      if (prepare.value.includes('flipmut/launcher')) return source;
      // First, since it cannot fail, so the script's own exit code and operators keep their meaning.
      return withValue(
        source,
        prepare,
        prepare.value.trim() ? `${COMMAND} && ${prepare.value}` : COMMAND,
      );
    },
    undo(source) {
      if (source === undefined) return source;
      const { manifest, scripts, prepare } = locate(file, source);
      if (!scripts || !prepare?.value.includes(COMMAND)) return source;
      if (prepare.value !== COMMAND) {
        return withValue(
          source,
          prepare,
          prepare.value.replace(`${COMMAND} && `, '').replace(` && ${COMMAND}`, ''),
        );
      }
      if (scripts.properties.length > 1)
        return withoutItem(source, scripts, propertyOf(scripts, 'prepare')!);
      return withoutItem(source, manifest, propertyOf(manifest, 'scripts')!);
    },
  };
}
