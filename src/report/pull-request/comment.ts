// Keeps one comment on a pull request up to date.
import { setTimeout } from 'node:timers/promises';
import { FlipmutError } from '../../model/errors.ts';
import { inert } from '../inert.ts';
import { COMMENT_BYTES, toMarkdown, type MarkdownOptions } from '../markdown.ts';
import type { ReportedRun } from '../../model/result.ts';
import { ApiError, gitHubApi, type GitHubApi } from './api.ts';
import type { PullRequestTarget } from './target.ts';

const MAX_ATTEMPTS = { rateLimit: 6, outage: 3 };
const REASONS = {
  rateLimit: "GitHub's rate limit is reached",
  outage: 'GitHub did not answer properly',
};
const MAX_WAIT_SECONDS = 15 * 60;
const PROXY_ADVICE =
  'A proxy is set, but Node uses it only with NODE_USE_ENV_PROXY=1, from 22.21 and 24 on.';

interface Comment {
  id: number;
  body?: string;
  html_url?: string;
  user?: { login?: string; type?: string } | null;
}

export interface Posted {
  action: 'created' | 'updated' | 'unchanged';
  url: string | undefined;
}

export interface PostOptions {
  signal: AbortSignal;
  onWait(reason: string, seconds: number): void;
  sleep?(seconds: number): Promise<unknown>;
}

/** The first line is a hidden marker, by which a later run with the same key finds the comment. */
export function commentBodyOf(
  run: ReportedRun,
  { prefix = '', key = prefix, proposals = [] }: MarkdownOptions & { key?: string | undefined },
): string {
  const name = encodeURIComponent(key.slice(0, 200)).replaceAll('--', '-%2D');
  const marker = `<!-- flipmut${name && ` ${name}`} -->\n`;
  return marker + toMarkdown(run, { prefix, proposals, maxBytes: COMMENT_BYTES - marker.length });
}

export const withoutToken = (text: string, token: string): string =>
  token ? text.replaceAll(token, '***') : text;

/** Anybody can paste the marker into a comment, so the author has to match too. */
async function findOwnComment(marked: Comment[], api: GitHubApi): Promise<Comment | undefined> {
  if (marked.length === 0) return undefined;
  const self = await api.request<Comment['user']>('GET', '/user').catch((error: unknown) => {
    // The token of a workflow or an app is no user, and comments as a bot.
    if (error instanceof ApiError && !isTransient(error)) return undefined;
    throw error;
  });
  return marked.find(({ user }) =>
    self?.login ? user?.login === self.login : user?.type !== 'User',
  );
}

async function upsert(api: GitHubApi, target: PullRequestTarget, body: string): Promise<Posted> {
  const issues = `/repos/${target.repository}/issues`;
  const comments = `${issues}/${target.pullRequest}/comments`;
  const marker = body.slice(0, body.indexOf('\n'));
  const all = await api.list<Comment>(comments);
  const marked = all.filter((comment) => comment.body?.startsWith(marker));
  const own = await findOwnComment(marked, api);
  if (own?.body?.trim() === body.trim()) return { action: 'unchanged', url: own.html_url };
  const write = async (action: Posted['action'], method: string, route: string) => {
    const { html_url: url } = await api.request<Comment>(method, route, { body });
    return { action, url };
  };
  try {
    if (own) return await write('updated', 'PATCH', `${issues}/comments/${own.id}`);
  } catch (error) {
    // The comment was deleted after it was listed.
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  }
  return write('created', 'POST', comments);
}

const isTransient = ({ status, waitSeconds }: ApiError): boolean =>
  waitSeconds !== undefined || status === 0 || status >= 500;

function adviceFor({ status, message, waitSeconds }: ApiError, target: PullRequestTarget): string {
  const place = `${target.repository}#${target.pullRequest}`;
  const said = `${status || 'no answer'}: ${inert(withoutToken(message, target.token).slice(0, 400))}`;
  if (waitSeconds !== undefined)
    return `GitHub's rate limit still holds (${said}). Run "flipmut comment" again in ${Math.ceil(waitSeconds / 60) || 1} min.`;
  if (status === 401)
    return `GitHub does not accept the token (${said}). Check that GITHUB_TOKEN is right and has not expired.`;
  if ((status === 403 || status === 422) && /\blocked\b/i.test(message))
    return `The conversation on ${place} is locked (${said}). Unlock it, or skip this step.`;
  if (status === 403 && /\barchived\b/i.test(message))
    return `${target.repository} is archived, and takes no comments (${said}).`;
  // Other causes are single sign-on, a list of allowed addresses and a limit on interactions.
  if (status === 403 && !/not accessible|permission|^Forbidden$|^$/i.test(message))
    return `GitHub forbids the comment on ${place} (${said}).`;
  if (status === 403 && target.isFromFork)
    return `The token is read-only, as it is for every pull request from a fork (${said}). Skip this step for forks; the step summary and the annotations need no token.`;
  if (status === 403)
    return `The token may not comment on ${place} (${said}). It is probably read-only: give the job "permissions: pull-requests: write".`;
  if (status === 404)
    return `GitHub has no pull request ${place}, or the token may not see it (${said}). Check --repo, --pr and the token's permissions.`;
  if (status === 410)
    return `${place} is gone, or its repository has comments turned off (${said}). Check --repo and --pr.`;
  if (status >= 400 && status < 500) return `GitHub refuses the comment on ${place} (${said}).`;
  const proxy = status === 0 && target.ignoresProxy ? ` ${PROXY_ADVICE}` : '';
  return `The comment on ${place} could not be posted through ${new URL(target.apiUrl).origin} (${said}).${proxy || ' Try again later.'}`;
}

export async function postComment(
  target: PullRequestTarget,
  body: string,
  options: PostOptions,
): Promise<Posted> {
  const { signal, onWait, sleep } = options;
  const api = gitHubApi(target, signal);
  const attempts = { rateLimit: 0, outage: 0 };
  // Each attempt starts with the list, because a request that timed out may still have posted.
  for (let waited = 0; ;) {
    try {
      return await upsert(api, target, withoutToken(body, target.token));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const cause = error.waitSeconds === undefined ? 'outage' : 'rateLimit';
      const seconds = error.waitSeconds ?? 2 ** attempts.outage;
      waited += seconds;
      const isLast = ++attempts[cause] === MAX_ATTEMPTS[cause] || waited > MAX_WAIT_SECONDS;
      if (isLast || !isTransient(error)) throw new FlipmutError(adviceFor(error, target));
      onWait(REASONS[cause], seconds);
      await (sleep?.(seconds) ?? setTimeout(seconds * 1000, undefined, { signal }));
    }
  }
}
