// An HTTP response as its client sees it: the parsed body, and the headers that the project sets.
import { isObject } from '../../../worker/data.ts';
import { read } from './lens.ts';
import { accessorOf, RESULT, type OwnWords } from './protocol.ts';

type Parts = [expression: string, value: unknown][];

function parsed(text: unknown): unknown {
  try {
    return JSON.parse(String(text));
  } catch {
    return undefined;
  }
}

async function bodyOf(response: object): Promise<Parts> {
  if ('bodyUsed' in response) {
    const text = response.bodyUsed ? undefined : await (response as Response).clone().text();
    const json = parsed(text);
    return [
      json === undefined ? [`await ${RESULT}.text()`, text] : [`await ${RESULT}.json()`, json],
    ];
  }
  // Supertest has the text and a parsed `body`. Fastify has the text as `body`, and `json()`.
  const key = typeof read(response, 'text') === 'string' ? 'text' : 'body';
  const [text, json] = [read(response, key), parsed(read(response, key))];
  if (!isObject(json)) return [[`${RESULT}.${key}`, text]];
  return [[`${RESULT}.${key === 'text' ? 'body' : 'json()'}`, json]];
}

function headersOf(response: object, strings: string[]): Parts {
  const headers = read(response, 'headers');
  if (!isObject(headers)) return [];
  const isList = Symbol.iterator in headers;
  const entries = isList ? [...(headers as Iterable<[string, string]>)] : Object.entries(headers);
  return entries
    .filter(([name]) => name === 'location' || strings.includes(name))
    .map(([name, value]) => [
      `${RESULT}.headers${isList ? `.get(${JSON.stringify(name)})` : accessorOf(name)}`,
      value,
    ]);
}

export const partsOfResponse = async (response: object, { strings }: OwnWords): Promise<Parts> => [
  ...(await bodyOf(response)),
  ...headersOf(response, strings),
];
