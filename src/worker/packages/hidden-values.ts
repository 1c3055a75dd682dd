// Reads what no reflection shows, through V8's debugging protocol. No code of the object's runs.
import type { Runtime, Session } from 'node:inspector';
import { createRequire } from 'node:module';
import { isWeakMap, isWeakSet } from 'node:util/types';

const HANDLE = 'flipmut$hiddenValues';
const objectGroup = 'flipmut';
/** A CommonJS module's own variables lead to every other module, and are no state of its own. */
const NOT_STATE = new Set(['module', 'require', 'jest']);

interface Scope {
  description: string;
  object: Record<string, unknown>;
}

type Entry = { key?: unknown; value: unknown };

export const isWeak = (object: object): boolean => isWeakMap(object) || isWeakSet(object);

/** Values cross between this code and the protocol through these fields. */
const desk: { given?: unknown; found?: unknown[] } = {};
let connection: { session: Session; deskId: string } | undefined;

/** A session on its own thread answers before `post` returns. */
function post<Answer>(session: Session, method: string, parameters: object): Answer {
  let answer: Answer | undefined;
  session.post(method, parameters, (error, result) => {
    if (!error) answer = result as Answer;
  });
  if (!answer) throw new Error(`Node's inspector did not answer ${method}`);
  return answer;
}

/** In Node 24, reading a variable that has no value yet throws. */
function valueOf(variables: Scope['object'], name: string): unknown {
  try {
    return variables[name];
  } catch {
    return undefined;
  }
}

function connect(): NonNullable<typeof connection> {
  const inspector = createRequire(import.meta.url)('node:inspector') as { Session: typeof Session };
  const session = new inspector.Session();
  session.connect();
  Reflect.set(globalThis, HANDLE, desk);
  const { result } = post<Runtime.EvaluateReturnType>(session, 'Runtime.evaluate', {
    expression: HANDLE,
  });
  Reflect.deleteProperty(globalThis, HANDLE);
  return { session, deskId: result.objectId! };
}

/**
 * The values of an object's private fields, and of each scope that a function closes over. For a
 * weak collection it gives each entry, as its key and value.
 */
export function hiddenValuesOf(object: object): unknown[][] {
  const { session, deskId: objectId } = (connection ??= connect());
  const call = (functionDeclaration: string, given: object[] = []): Runtime.RemoteObject =>
    post<Runtime.CallFunctionOnReturnType>(session, 'Runtime.callFunctionOn', {
      objectId,
      objectGroup,
      functionDeclaration,
      arguments: given,
    }).result;
  desk.given = object;
  const { internalProperties = [], privateProperties = [] } = post<
    Record<string, { name: string; value?: Runtime.RemoteObject }[] | undefined>
  >(session, 'Runtime.getProperties', {
    objectId: call('function () { return this.given; }').objectId,
    ownProperties: true,
  });
  const internal = (wanted: string): Runtime.RemoteObject | undefined =>
    internalProperties.find(({ name }) => name === wanted)?.value;
  const behind = ['[[TargetFunction]]', '[[BoundThis]]', '[[Target]]'].flatMap(
    (name) => internal(name) ?? [],
  );
  call(
    'function (...found) { this.found = found; }',
    [
      internal('[[Scopes]]'),
      internal('[[Entries]]'),
      ...behind,
      ...privateProperties.map(({ value }) => value),
    ].map((remote) => ({
      objectId: remote?.objectId,
      value: remote?.value,
      unserializableValue: remote?.unserializableValue,
    })),
  );
  post(session, 'Runtime.releaseObjectGroup', { objectGroup });
  const [scopes = [], entries, ...fields] = desk.found as [Scope[]?, Entry[]?, ...unknown[]];
  desk.given = desk.found = undefined;
  if (isWeak(object)) return Array.from(entries ?? [], ({ key, value }) => [key ?? value, value]);
  const own = Array.from(scopes).filter(
    ({ description }) => !/^(?:Global|Script)/.test(description),
  );
  return [
    fields,
    ...own.map(({ object: variables }) =>
      Object.keys(variables).flatMap((name) =>
        NOT_STATE.has(name) ? [] : [valueOf(variables, name)],
      ),
    ),
  ];
}
