// JSON as people save it: with comments, trailing commas, a byte order mark or in UTF-16.
import fs from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';

const BACKSLASH_ADVICE = 'Write paths with "/", or double each backslash';

/** Throws an error that names the line. An empty file is an empty object. */
export function readLooseJson(file: string): unknown {
  const text = legacyHookDecode(fs.readFileSync(file));
  const fail = (offset: number, cause: string): never => {
    throw new Error(`line ${text.slice(0, offset).split(/\r\n?|\n/).length}: ${cause}.`);
  };
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const tree = parseTree(text, errors, options);
  for (const { error, offset, length } of errors) {
    const cause = printParseErrorCode(error).replace(/\B[A-Z]/g, ' $&');
    const found = text.slice(offset, offset + length).trim() || 'the end';
    const advice = /Escape|Unicode/.test(cause) ? `. ${BACKSLASH_ADVICE}` : '';
    fail(offset, `${cause.toLowerCase()} at ${found}${advice}`);
  }

  const valueOf = ({ type, value, children = [] }: Node): unknown => {
    if (type === 'array') return children.map(valueOf);
    if (type !== 'object') return value;
    const entries = new Map<string, unknown>();
    for (const property of children) {
      const [key, inner] = property.children as [Node, Node];
      const name = key.value as string;
      const isComment = inner.type !== 'object' && /comment|^\/\//i.test(name);
      // Of a repeated key, JSON would silently keep the last value.
      if (entries.has(name) && !isComment)
        fail(key.offset, `"${name}" is there twice. Keep one of them`);
      entries.set(name, valueOf(inner));
    }
    return Object.fromEntries(entries);
  };
  return tree ? valueOf(tree) : {};
}
