import { hash } from 'node:crypto';

const LENGTH = 16;

export const digestOf = (content: string | Buffer): string =>
  hash('sha256', content, 'base64url').slice(0, LENGTH);
