// Writes dist/schema.json, which gives editors the options of flipmut.config.json. The types come
// from the checks that flipmut itself runs, and the descriptions from the comments on `Options`.
import fs from 'node:fs';
import { parse } from '@babel/parser';
import { SCHEMAS } from '../dist/src/config/options.js';

function typeOf(schema) {
  const parts = schema.pipe ?? [schema];
  const { type, item, options, getter } = parts.findLast(({ kind }) => kind === 'schema');
  // Of a name and an object with methods, JSON can hold only the name.
  if (type === 'lazy') return typeOf(getter(''));
  if (type === 'array') return { anyOf: [typeOf(item), { type, items: typeOf(item) }] };
  if (type === 'picklist') return { enum: options };
  return ['string', 'number', 'boolean'].includes(type) ? { type } : {};
}

const source = fs.readFileSync(new URL('../src/config/options.ts', import.meta.url), 'utf8');
const { body } = parse(source, { sourceType: 'module', plugins: ['typescript'] }).program;
const { declaration } = body.find((statement) => statement.declaration?.id?.name === 'Options');
const properties = declaration.body.body.map(({ key, leadingComments }) => {
  const description = leadingComments?.[0].value.replace(/^\s*\*|\s+\*(?=\s)/g, '').trim();
  return [key.name, { description, ...typeOf(SCHEMAS[key.name]) }];
});
const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'flipmut options',
  type: 'object',
  properties: { $schema: { type: 'string' }, ...Object.fromEntries(properties) },
  additionalProperties: false,
};
fs.writeFileSync(new URL('../dist/schema.json', import.meta.url), JSON.stringify(schema));
