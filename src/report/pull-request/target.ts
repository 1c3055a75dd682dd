// Where a comment goes, from the command line and the environment of GitHub Actions.
import { readJson } from '../../config/config-file.ts';
import { FlipmutError } from '../../model/errors.ts';

export interface PullRequestTarget {
  apiUrl: string;
  repository: string;
  pullRequest: number;
  token: string;
  isFromFork: boolean;
  /** The environment names a proxy, which Node's `fetch` will not use. */
  ignoresProxy: boolean;
}

interface WorkflowEvent {
  pull_request?: { number?: number; head?: { repo?: { full_name?: string } } };
  issue?: { number?: number; pull_request?: unknown };
  workflow_run?: { pull_requests?: { number?: number }[] };
}

export const tokenIn = (env: NodeJS.ProcessEnv): string =>
  env['GITHUB_TOKEN']?.trim() || env['GH_TOKEN']?.trim() || '';

function eventAt(file: string | undefined): WorkflowEvent {
  try {
    return (file && (readJson(file) as WorkflowEvent | null)) || {};
  } catch {
    // The other sources may still name the pull request; if not, the error says how to.
    return {};
  }
}

const numberIn = ({ pull_request, issue, workflow_run }: WorkflowEvent): number | undefined =>
  pull_request?.number ??
  (issue?.pull_request ? issue.number : workflow_run?.pull_requests?.[0]?.number);

export function targetOf(
  given: { pr?: string; repo?: string },
  env: NodeJS.ProcessEnv,
): PullRequestTarget {
  const token = tokenIn(env);
  if (!token) {
    throw new FlipmutError(
      'There is no token to comment with. Set GITHUB_TOKEN (in a workflow step: "env: GITHUB_TOKEN: ${{ github.token }}"), or use --dry-run to print the comment.',
    );
  }
  if (!/^[!-~]+$/.test(token))
    throw new FlipmutError('The token has spaces or special characters in it. Check GITHUB_TOKEN.');

  const repository = given.repo ?? env['GITHUB_REPOSITORY'];
  if (!repository || !/^[\w-]+\/(?!\.\.?$)[\w.-]+$/.test(repository))
    throw new FlipmutError('Name the repository with --repo OWNER/NAME, or set GITHUB_REPOSITORY.');

  if (given.pr !== undefined && !/^[1-9]\d*$/.test(given.pr))
    throw new FlipmutError(
      `--pr must be a pull request's number, not ${JSON.stringify(given.pr)}.`,
    );
  const event = eventAt(env['GITHUB_EVENT_PATH']);
  const pullRequest = Number(
    given.pr ?? numberIn(event) ?? /^refs\/pull\/(\d+)\//.exec(env['GITHUB_REF'] ?? '')?.[1],
  );
  if (!pullRequest) {
    throw new FlipmutError(
      'This run belongs to no pull request. Run it on the pull_request event, or name one with --pr NUMBER.',
    );
  }

  const apiUrl = (env['GITHUB_API_URL'] || 'https://api.github.com').replace(/\/+$/, '');
  if (!/^https?:/.test(apiUrl) || !URL.canParse(apiUrl))
    throw new FlipmutError('GITHUB_API_URL must be a URL that starts with https:// or http://.');
  const origin = event.pull_request?.head?.repo?.full_name ?? repository;
  const hasProxy = ['HTTPS_PROXY', 'HTTP_PROXY'].some(
    (name) => env[name] || env[name.toLowerCase()],
  );
  const usesProxy = env['NODE_USE_ENV_PROXY'] === '1' && !process.version.startsWith('v20.');
  return {
    apiUrl,
    repository,
    pullRequest,
    token,
    isFromFork: origin !== repository,
    ignoresProxy: hasProxy && !usesProxy,
  };
}
