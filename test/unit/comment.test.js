import path from 'node:path';
import { expect, test } from 'vitest';
import { commentBodyOf, postComment } from '../../src/report/pull-request/comment.ts';
import { targetOf } from '../../src/report/pull-request/target.ts';
import { BOT, startGitHub, TOKEN } from '../support/github.js';
import { createFolder } from '../support/project.js';
import { manyFunctions, resultOf } from '../support/results.js';

const bodyFor = (count, key) => commentBodyOf(resultOf({ 'a.js': manyFunctions(count) }), { key });
const person = { login: 'ada', type: 'User' };

/** Records the waits instead of making them. */
async function post(github, body, env = {}) {
  const waits = [];
  const options = {
    signal: new AbortController().signal,
    onWait() {},
    sleep: async (seconds) => waits.push(seconds),
  };
  return { ...(await postComment(targetOf({}, { ...github.env, ...env }), body, options)), waits };
}

const once = (method, response) => {
  let isDone = false;
  return (request, answer) => {
    if (isDone || request.method !== method) return undefined;
    isDone = true;
    return typeof response === 'function' ? response(request, answer) : response;
  };
};

const eventFile = (event) =>
  path.join(createFolder({ 'event.json': JSON.stringify(event) }), 'event.json');

test('one comment is posted and then updated, however many pages it is away', async () => {
  const comments = Array.from({ length: 250 }, (_, index) => ({
    id: index + 1,
    body: 'Hi',
    user: person,
  }));
  const github = await startGitHub({ comments });
  const actions = [];
  for (const count of [1, 2, 2]) actions.push((await post(github, bodyFor(count))).action);
  expect(actions).toEqual(['created', 'updated', 'unchanged']);
  expect(comments.slice(250)).toMatchObject([{ body: bodyFor(2) }]);
});

test.each([
  ['a workflow', undefined, person],
  ['a person', { login: 'bob', type: 'User' }, BOT],
])(
  "with the token of %s, another's comment with the marker is left alone",
  async (_, self, user) => {
    const github = await startGitHub({ self, comments: [{ id: 1, body: bodyFor(1), user }] });
    await post(github, bodyFor(2));
    await post(github, bodyFor(3));
    expect(github.comments.map(({ body }) => body)).toEqual([bodyFor(1), bodyFor(3)]);
  },
);

test('each key has its own comment', async () => {
  const github = await startGitHub();
  for (const key of ['web --> x', 'web', undefined, 'web']) await post(github, bodyFor(1, key));
  expect(github.comments.map(({ body }) => body.split('\n')[0])).toEqual([
    '<!-- flipmut web%20-%2D%3E%20x -->',
    '<!-- flipmut web -->',
    '<!-- flipmut -->',
  ]);
});

test('a huge report fits, and the token is taken out of it', async () => {
  const github = await startGitHub();
  const tests = ['0', '1', '2'].map((id) => ({
    id,
    file: 'a.test.js',
    name: `${TOKEN} ${'long '.repeat(100)}`,
  }));
  await post(
    github,
    commentBodyOf(resultOf({ 'a.js': manyFunctions(200) }, undefined, { tests }), {}),
  );
  expect(github.comments[0].body).toContain('Not shown here');
  expect(github.comments[0].body).not.toContain(TOKEN);
});

test.each([
  [[429, {}, { 'retry-after': '7' }], 7],
  [
    [
      403,
      {},
      {
        'x-ratelimit-remaining': '0',
        'x-ratelimit-reset': '120',
        date: new Date(30_000).toUTCString(),
      },
    ],
    90,
  ],
  [[403, { message: 'You have exceeded a secondary rate limit' }], 60],
  [[502, 'Bad gateway'], 1],
])('%j is waited out for %i s', async (response, seconds) => {
  const github = await startGitHub({ intercept: once('POST', response) });
  expect(await post(github, bodyFor(1))).toMatchObject({ action: 'created', waits: [seconds] });
});

test('a post that failed after it took effect is not repeated', async () => {
  const github = await startGitHub({
    intercept: once('POST', (request, answer) => answer(request) && [504, {}]),
  });
  await post(github, bodyFor(1));
  expect(github.comments).toHaveLength(1);
});

test('a comment that is deleted meanwhile is posted again', async () => {
  const comments = [{ id: 1, body: bodyFor(1), user: BOT }];
  const github = await startGitHub({ comments, intercept: once('PATCH', [404, {}]) });
  expect(await post(github, bodyFor(2))).toMatchObject({ action: 'created' });
});

test.each([
  [[403, { message: 'Resource not accessible by integration' }], 'pull-requests: write'],
  [[403, { message: 'Unable to create comment because issue is locked.' }], 'o/r#7 is locked'],
  [[403, { message: 'Repository was archived so is read-only.' }], 'o/r is archived'],
  [[403, { message: 'Resource protected by organization SAML enforcement.' }], 'forbids the'],
  [[410, { message: 'Issues are disabled for this repo' }], 'is gone, or'],
  [
    [
      422,
      {
        message: 'Validation Failed',
        errors: [{ message: 'Too long' }, { field: 'body', code: 'invalid' }, 'No'],
      },
    ],
    'refuses the comment on o/r#7 (422: Validation Failed; Too long; body: invalid; No).',
  ],
  [[404, { message: 'Not Found' }], 'no pull request o/r#7'],
  [[429, {}, { 'retry-after': '3000' }], 'again in 50 min'],
  [[429, {}, { 'retry-after': '1' }], 'rate limit still holds'],
  [[500, { message: `Oops ${TOKEN}` }], '(500: Oops ***)'],
])('%j for good is explained', async (response, message) => {
  const github = await startGitHub({
    intercept: ({ method }) => (method === 'POST' ? response : undefined),
  });
  await expect(post(github, bodyFor(1))).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(message),
  });
});

test("a fork's read-only token and a wrong token are explained, and not printed", async () => {
  const github = await startGitHub({ intercept: once('POST', [403, {}]) });
  const GITHUB_EVENT_PATH = eventFile({
    pull_request: { number: 7, head: { repo: { full_name: 'x/r' } } },
  });
  await expect(post(github, bodyFor(1), { GITHUB_EVENT_PATH })).rejects.toThrow('from a fork');
  await expect(post(github, bodyFor(1), { GITHUB_TOKEN: 'wrong123' })).rejects.toThrow(
    'does not accept the token (401: Bad credentials: Bearer ***)',
  );
});

test('a proxy that Node does not use is named when no usable answer comes', async () => {
  const github = await startGitHub({ intercept: () => [200, 'Sign in first'] });
  await expect(post(github, bodyFor(1))).rejects.toThrow('Try again later');
  await expect(
    post(github, bodyFor(1), { https_proxy: github.env.GITHUB_API_URL }),
  ).rejects.toThrow('NODE_USE_ENV_PROXY=1');
});

test('the token does not follow a link to another server', async () => {
  const other = await startGitHub();
  const link = `<${other.env.GITHUB_API_URL}/repos/o/r/issues/7/comments>; rel="next"`;
  const github = await startGitHub({ intercept: () => [200, [], { link }] });
  await expect(post(github, bodyFor(1))).rejects.toThrow('the token is sent only to');
  expect(other.requests).toEqual([]);
});

test('the pull request comes from the flag, the event or the ref, and what is missing is named', async () => {
  const { env } = await startGitHub();
  const numberOf = (given, event) =>
    targetOf(given, { ...env, GITHUB_EVENT_PATH: eventFile(event) }).pullRequest;
  expect([
    numberOf({ pr: '1' }, { pull_request: { number: 2 } }),
    numberOf({}, { pull_request: { number: 2 } }),
    numberOf({}, { issue: { number: 3, pull_request: {} } }),
    numberOf({}, { workflow_run: { pull_requests: [{ number: 4 }] } }),
    numberOf({}, { issue: { number: 5 } }),
  ]).toEqual([1, 2, 3, 4, 7]);
  expect(() => targetOf({}, { ...env, GITHUB_TOKEN: '' })).toThrow('There is no token');
  expect(() => targetOf({}, { ...env, GITHUB_TOKEN: 'a\nb' })).toThrow('special characters');
  expect(() => targetOf({}, { ...env, GITHUB_REF: 'refs/heads/main' })).toThrow('--pr NUMBER');
  expect(() => targetOf({ pr: 'seven' }, env)).toThrow('--pr must be');
  expect(() => targetOf({ repo: 'o/..' }, env)).toThrow('--repo OWNER/NAME');
});
