// Splits a stream into the bodies that `Content-Length` headers announce, and finds the next after bad input.
const MAX_BODY_BYTES = 64 * 2 ** 20;
const MAX_LINE_BYTES = 8192;
/** Not anchored, since a body without a right length runs into the next header. */
const LENGTH = /content-length:[ \t]*(.*)$/i;
const HEADER = /^[\w-]+:/;
const NO_HEADER = 'A message must start with a Content-Length header';

export type Frame = { body: string } | { problem: string };

export const framed = (body: string): string =>
  `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;

export class FrameReader {
  #chunks: Buffer[] = [];
  #size = 0;
  #length: number | undefined;
  /** Set from the end of the headers until the body is whole. */
  #bodyLength: number | undefined;
  /** A bad message gets one reply, however many lines it has. */
  #hasComplained = false;

  *read(chunk: Buffer): Generator<Frame> {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < (this.#bodyLength ?? 0)) return;
    let rest = Buffer.concat(this.#chunks);
    for (;;) {
      const end = this.#bodyLength ?? (rest.indexOf('\n') + 1 || Infinity);
      if (end > rest.length) break;
      const text = rest.toString('utf8', 0, end).replace(/^\uFEFF/, '');
      rest = rest.subarray(end);
      if (this.#bodyLength !== undefined) {
        [this.#bodyLength, this.#length, this.#hasComplained] = [undefined, undefined, false];
        yield { body: text };
      } else yield* this.#takeLine(text.trim());
    }
    if (this.#bodyLength === undefined && rest.length > MAX_LINE_BYTES) {
      yield* this.#complain(NO_HEADER);
      rest = rest.subarray(-100);
    }
    [this.#chunks, this.#size] = [[rest], rest.length];
  }

  *#takeLine(line: string): Generator<Frame> {
    if (line === '') return void (this.#bodyLength = this.#length);
    const [, given] = LENGTH.exec(line) ?? [];
    if (!HEADER.test(line)) yield* this.#complain(NO_HEADER);
    if (given === undefined) return;
    this.#hasComplained = false;
    const isValid = /^\d+$/.test(given) && Number(given) <= MAX_BODY_BYTES;
    this.#length = isValid ? Number(given) : undefined;
    if (!isValid)
      yield* this.#complain(`Content-Length must be a number of bytes up to ${MAX_BODY_BYTES}`);
  }

  *#complain(problem: string): Generator<Frame> {
    if (!this.#hasComplained) yield { problem };
    this.#hasComplained = true;
  }
}
