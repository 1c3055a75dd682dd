// Writes dist/schema.json, which gives editors the options of flipmut.config.json.
import fs from 'node:fs';
import { OPTIONS } from '../dist/src/config/options.js';

function typeOf(schema) {
  const parts = schema.pipe ?? [schema];
  const { type, item, value, options, getter } = parts.findLast(({ kind }) => kind === 'schema');
  // Of a name and an object with methods, JSON can hold only the name.
  if (type === 'lazy') return typeOf(getter(''));
  if (type === 'array') return { anyOf: [typeOf(item), { type, items: typeOf(item) }] };
  if (type === 'record') return { type: 'object', additionalProperties: typeOf(value) };
  if (type === 'picklist') return { enum: options };
  return ['string', 'number', 'boolean'].includes(type) ? { type } : {};
}

const properties = Object.entries(OPTIONS).map(([name, { help, schema }]) => [
  name,
  { description: help, ...typeOf(schema) },
]);
const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'flipmut options',
  type: 'object',
  properties: { $schema: { type: 'string' }, ...Object.fromEntries(properties) },
  additionalProperties: false,
};
fs.writeFileSync(new URL('../dist/schema.json', import.meta.url), JSON.stringify(schema));

// A mapped type has no comments for an editor to show, so the published one is written out.
const types = new URL('../dist/src/config/options.d.ts', import.meta.url);
const fields = Object.entries(OPTIONS).map(
  ([name, { help }]) =>
    `    /** ${help} */\n    ${name}?: v.InferInput<Table['${name}']['schema']>;\n`,
);
fs.writeFileSync(
  types,
  fs
    .readFileSync(types, 'utf8')
    .replace(/(?<=^export type Options = \{\n)[^]*?(?=^\};)/m, () => fields.join('')),
);
