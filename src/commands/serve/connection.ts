import type { Readable, Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import {
  createJSONRPCErrorResponse,
  createJSONRPCNotification,
  JSONRPCErrorCode,
  JSONRPCErrorException,
  JSONRPCServer,
} from 'json-rpc-2.0';
import * as v from 'valibot';
import { messageOf } from '../../model/errors.ts';
import { framed, FrameReader, type Frame } from './frames.ts';
import type { HostProcess } from './host-process.ts';
import { PARAMS, PROTOCOL_VERSION, type Method, type Params } from './protocol.ts';

/** The first code that JSON-RPC leaves to a server's own errors. */
const REQUEST_FAILED = -32000;
/** A client that has closed its input may still read, so quick requests get this long. */
const LAST_ANSWERS_MILLISECONDS = 10_000;

function checked(method: Method, given: unknown): Params {
  const { success, output, issues } = v.safeParse(PARAMS[method], given ?? {});
  if (success && !Array.isArray(given)) return output;
  const [issue] = issues ?? [];
  throw new JSONRPCErrorException(
    `Bad ${(issue && v.getDotPath(issue)) ?? 'params'} for ${method}. ${issue?.message ?? 'Expected an object'}.`,
    JSONRPCErrorCode.InvalidParams,
  );
}

/** Answers one client, and settles when it has gone or the signal comes. */
export async function converse(
  input: Readable,
  output: Writable,
  host: Pick<HostProcess, 'call'>,
  signal: AbortSignal,
): Promise<void> {
  const [testing, asking] = [new AbortController(), new AbortController()];
  const send = (message: unknown): unknown =>
    message && output.writable && output.write(framed(JSON.stringify(message)));
  const server = new JSONRPCServer({ errorListener() {} });
  for (const method of Object.keys(PARAMS) as Method[]) {
    server.addMethod(method, async (given) => {
      const result = await host
        .call({
          method,
          params: checked(method, given),
          onProgress: (part) => send(createJSONRPCNotification('reportMutationTestProgress', part)),
          signal: (method === 'mutationTest' ? testing : asking).signal,
        })
        .catch((error: unknown) => {
          const message = stripVTControlCharacters(messageOf(error));
          throw new JSONRPCErrorException(message, REQUEST_FAILED);
        });
      return result ?? { version: PROTOCOL_VERSION };
    });
  }
  const answer = async (frame: Frame): Promise<unknown> => {
    if ('problem' in frame)
      return send(createJSONRPCErrorResponse(null, JSONRPCErrorCode.ParseError, frame.problem));
    try {
      return send(await server.receiveJSON(frame.body));
    } catch {
      // The library throws on a batch that holds a null, and an id may be too deep to write back.
      return send(
        createJSONRPCErrorResponse(null, JSONRPCErrorCode.InvalidRequest, 'Invalid Request'),
      );
    }
  };

  const unanswered = new Set<Promise<unknown>>();
  const frames = new FrameReader();
  input.on('data', (chunk: Buffer) => {
    for (const frame of frames.read(chunk)) {
      const sent: Promise<unknown> = answer(frame).finally(() => unanswered.delete(sent));
      unanswered.add(sent);
    }
  });
  await new Promise<void>((resolve) => {
    const leave = (): void => (asking.abort(), resolve());
    input.on('end', resolve).on('close', resolve).on('error', leave);
    output.on('error', leave);
    signal.addEventListener('abort', leave);
    if (signal.aborted) leave();
  });
  testing.abort();
  const timer = setTimeout(() => asking.abort(), LAST_ANSWERS_MILLISECONDS);
  await Promise.all(unanswered);
  clearTimeout(timer);
}
