// As much of a client for GitHub's REST API as one comment needs.
import { FlipmutError, messageOf } from '../../model/errors.ts';
import type { PullRequestTarget } from './target.ts';

const REQUEST_MILLISECONDS = 30_000;
/** The wait that GitHub's docs ask for after a rate limit that names no time. */
const DEFAULT_WAIT_SECONDS = 60;

/** A request that failed. Status 0 means that no usable answer came. */
export class ApiError extends Error {
  readonly status: number;
  /** Set when it was a rate limit. */
  readonly waitSeconds: number | undefined;

  constructor(message: string, status: number, waitSeconds?: number) {
    super(message);
    this.status = status;
    this.waitSeconds = waitSeconds;
  }
}

function rateLimitOf({ status, headers }: Response, message: string): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  const retryAfter = Number.parseFloat(headers.get('retry-after') ?? '');
  if (retryAfter >= 0) return retryAfter;
  const isUsedUp = headers.get('x-ratelimit-remaining') === '0';
  const reset = Number(headers.get('x-ratelimit-reset'));
  if (isUsedUp && reset) {
    // The reset time is compared with the server's clock, since ours may differ.
    const now = Date.parse(headers.get('date') ?? '') || Date.now();
    return Math.max(1, Math.ceil(reset - now / 1000));
  }
  return isUsedUp || status === 429 || /rate limit/i.test(message)
    ? DEFAULT_WAIT_SECONDS
    : undefined;
}

/** A refusal names its cause under `errors`, as texts, or as objects with a message or a code. */
function refusalOf(response: Response, data: unknown): ApiError {
  type ErrorDetail = string | { message?: string; field?: string; code?: string } | null;
  const { message = response.statusText, errors } = (data ?? {}) as {
    message?: string;
    errors?: ErrorDetail[];
  };
  const details = [errors ?? []].flat().flatMap((error) => {
    if (typeof error === 'string') return error;
    return error?.message ?? ([error?.field, error?.code].filter(Boolean).join(': ') || []);
  });
  const text = [message, ...details].join('; ');
  return new ApiError(text, response.status, rateLimitOf(response, text));
}

export type GitHubApi = ReturnType<typeof gitHubApi>;

export function gitHubApi({ apiUrl, token }: PullRequestTarget, signal: AbortSignal) {
  async function send(method: string, url: string, body?: object) {
    const response = await fetch(url, {
      method,
      headers: {
        accept: 'application/vnd.github+json',
        authorization: `Bearer ${token}`,
        'user-agent': 'flipmut',
        ...(body && { 'content-type': 'application/json' }),
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MILLISECONDS)]),
    }).catch((error: Error) => {
      signal.throwIfAborted();
      throw new ApiError(messageOf(error.cause ?? error), 0);
    });
    const data: unknown = await response.json().catch(() => signal.throwIfAborted());
    if (!response.ok) throw refusalOf(response, data);
    if (typeof data !== 'object' || data === null) throw new ApiError('the answer is not JSON', 0);
    return { data, headers: response.headers };
  }

  const request = async <Data>(method: string, route: string, body?: object): Promise<Data> =>
    (await send(method, apiUrl + route, body)).data as Data;

  async function list<Item>(route: string): Promise<Item[]> {
    const items: Item[] = [];
    const pages = new Set([`${apiUrl}${route}?per_page=100`]);
    for (const url of pages) {
      const { data, headers } = await send('GET', url);
      if (!Array.isArray(data)) throw new ApiError('the answer is not a list', 0);
      items.push(...(data as Item[]));
      const link = /<([^>]+)>;\s*rel="next"/.exec(headers.get('link') ?? '')?.[1];
      if (!link) break;
      const next = new URL(link, url);
      if (next.origin !== new URL(apiUrl).origin)
        throw new FlipmutError(
          `The list of comments goes on at ${next.origin}, and the token is sent only to ${apiUrl}. Check GITHUB_API_URL.`,
        );
      pages.add(next.href);
    }
    return items;
  }

  return { request, list };
}
