// Reads what no reflection shows, through V8's debugging protocol. No code of the object's runs.
import type { Runtime, Session } from 'node:inspector';
import { createRequire } from 'node:module';

const HANDLE = 'flipmut$hiddenValues';
const objectGroup = 'flipmut';
/** A CommonJS module's own variables lead to every other module, and are no state of its own. */
const NOT_STATE = new Set(['module', 'require', 'jest']);
const BEHIND = ['[[TargetFunction]]', '[[BoundThis]]', '[[Target]]', '[[Handler]]'];

export interface Scope {
  names: string[];
  values: unknown[];
}

export interface Hidden {
  object: object;
  /** Where a function is written. Scripts are numbered as they are compiled, and native code has none. */
  script?: number;
  /** What a function closes over, the innermost scope first. */
  scopes: Scope[];
  /** The values of private fields, and what lies behind a proxy or a bound function. */
  fields: unknown[];
  /** The keys of a weak collection. */
  keys: object[];
  isPending: boolean;
}

type Properties = Record<string, { name: string; value?: Runtime.RemoteObject }[] | undefined>;
type RawScope = { description: string; object: Record<string, unknown> };
type RawEntry = { key?: object; value: object };

/** Values cross between this code and the protocol through these fields. */
const desk: { given?: unknown; found?: unknown[] } = {};
let connection: { session: Session; deskId?: string } | undefined;

/** A session on its own thread answers before `post` returns. */
function post<Answer>(method: string, parameters: object): Answer {
  let answer: Answer | undefined;
  connection?.session.post(method, parameters, (error, result) => {
    if (!error) answer = result as Answer;
  });
  if (!answer) throw new Error(`Node's inspector did not answer ${method}`);
  return answer;
}

function connect(): void {
  const inspector = createRequire(import.meta.url)('node:inspector') as { Session: typeof Session };
  connection = { session: new inspector.Session() };
  connection.session.connect();
  Reflect.set(globalThis, HANDLE, desk);
  const { result } = post<Runtime.EvaluateReturnType>('Runtime.evaluate', { expression: HANDLE });
  Reflect.deleteProperty(globalThis, HANDLE);
  connection.deskId = result.objectId;
}

const callOnDesk = (functionDeclaration: string, given: object[] = []): Runtime.RemoteObject =>
  post<Runtime.CallFunctionOnReturnType>('Runtime.callFunctionOn', {
    objectId: connection?.deskId,
    objectGroup,
    functionDeclaration,
    arguments: given,
  }).result;

const propertiesOf = (remote: Runtime.RemoteObject | undefined): Properties =>
  post('Runtime.getProperties', { objectId: remote?.objectId, ownProperties: true });

function scopeOf({ object: variables }: RawScope): Scope {
  const names = Object.keys(variables).filter((name) => !NOT_STATE.has(name));
  const values = names.map((name) => {
    try {
      return variables[name];
    } catch {
      return undefined; // In Node 24, reading a variable that has no value yet throws.
    }
  });
  return { names, values };
}

/** Takes many objects at once, since each message of the protocol has a cost of its own. */
export function hiddenIn(objects: object[]): Hidden[] {
  if (objects.length === 0) return [];
  if (!connection) connect();
  desk.given = objects;
  const { result: remotes = [] } = propertiesOf(callOnDesk('function () { return this.given; }'));
  const looks = objects.map((object, index) => {
    const { internalProperties = [], privateProperties = [] } = propertiesOf(remotes[index]?.value);
    const internal = new Map(internalProperties.map(({ name, value }) => [name, value]));
    const wanted = [
      internal.get('[[Scopes]]'),
      internal.get('[[Entries]]'),
      ...BEHIND.flatMap((name) => internal.get(name) ?? []),
      ...privateProperties.map(({ value }) => value),
    ];
    return { object, internal, wanted };
  });
  callOnDesk(
    'function (...found) { this.found = found; }',
    looks.flatMap(({ wanted }) =>
      wanted.map((remote) => ({
        objectId: remote?.objectId,
        value: remote?.value,
        unserializableValue: remote?.unserializableValue,
      })),
    ),
  );
  post('Runtime.releaseObjectGroup', { objectGroup });
  const { found = [] } = desk;
  desk.given = desk.found = undefined;
  return looks.map(({ object, internal, wanted }) => {
    const [scopes = [], entries = [], ...fields] = found.splice(0, wanted.length) as [
      RawScope[]?,
      RawEntry[]?,
      ...unknown[],
    ];
    return {
      object,
      script: Number(internal.get('[[FunctionLocation]]')?.value.scriptId) || undefined,
      scopes: Array.from(scopes)
        .filter(({ description }) => !/^(?:Global|Script)/.test(description))
        .map(scopeOf),
      fields,
      keys: Array.from(entries, ({ key, value }) => key ?? value),
      isPending: internal.get('[[PromiseState]]')?.value === 'pending',
    };
  });
}

let marks = 0;

/** A number above that of every script compiled so far, and below those to come. */
export const nextScript = (): number => hiddenIn([new Function(`${marks++}`)])[0]?.script ?? 0;
