// An oxlint plugin. Its one rule takes the folders in order, and lets each import only those before it,
// and only packages that are installed with flipmut.
import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';

const repository = path.resolve(import.meta.dirname, '..');
const { dependencies } = JSON.parse(fs.readFileSync(path.join(repository, 'package.json'), 'utf8'));

const isInstalledWithFlipmut = (specifier) =>
  isBuiltin(specifier) ||
  Object.keys(dependencies).some((name) => `${specifier}/`.startsWith(`${name}/`));

const order = {
  meta: { schema: [{ type: 'array', items: { type: 'string' } }] },
  create(context) {
    const [layers] = context.options;
    const rankOf = (file) => {
      const name = path.relative(repository, file).replaceAll(path.sep, '/');
      return layers.findIndex((layer) => name === layer || name.startsWith(`${layer}/`));
    };
    const own = rankOf(context.filename);
    const check = ({ source, importKind }) => {
      if (typeof source?.value !== 'string') return;
      if (!source.value.startsWith('.')) {
        // The last layer is the runners' plugins, which also load the user's own runner.
        if (
          own < layers.length - 1 &&
          importKind !== 'type' &&
          !isInstalledWithFlipmut(source.value)
        )
          context.report({ node: source, message: 'A user has only the dependencies.' });
        return;
      }
      const rank = rankOf(path.resolve(path.dirname(context.filename), source.value));
      if (rank > own)
        context.report({ node: source, message: `${layers[own]} may not use ${layers[rank]}.` });
    };
    if (own < 0)
      return {
        Program: (node) => context.report({ node, message: 'This file is in none of the layers.' }),
      };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    };
  },
};

export default { meta: { name: 'layers' }, rules: { order } };
