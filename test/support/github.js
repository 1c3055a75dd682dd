import http from 'node:http';
import { onTestFinished } from 'vitest';

export const TOKEN = 'ghs_notARealToken123';
export const BOT = { login: 'github-actions[bot]', type: 'Bot' };

/**
 * The comment routes of GitHub's API for `o/r#7`, on loopback. `intercept` may answer a request
 * first, with `[status, body, headers]`.
 */
export async function startGitHub({ comments = [], self, intercept } = {}) {
  const requests = [];
  function answer({ method, url, body }) {
    const { pathname, searchParams } = new URL(url, apiUrl);
    const route = `${method} ${pathname.replace('/api/v3', '')}`;
    if (route === 'GET /user')
      return self ? [200, self] : [403, { message: 'Resource not accessible by integration' }];
    if (route === 'GET /repos/o/r/issues/7/comments') {
      const [size, page] = [
        Number(searchParams.get('per_page') ?? 30),
        Number(searchParams.get('page') ?? 1),
      ];
      const next = `<${apiUrl}/repos/o/r/issues/7/comments?per_page=${size}&page=${page + 1}>; rel="next"`;
      return [
        200,
        comments.slice((page - 1) * size, page * size),
        page * size < comments.length ? { link: next } : {},
      ];
    }
    if (body?.length > 65_536) return [422, { message: 'Validation Failed' }];
    if (route === 'POST /repos/o/r/issues/7/comments') {
      comments.push({ id: comments.length + 1, body, user: self ?? BOT, html_url: `${apiUrl}/c` });
      return [201, comments.at(-1)];
    }
    const comment = comments.find(({ id }) => route === `PATCH /repos/o/r/issues/comments/${id}`);
    return comment ? [200, Object.assign(comment, { body })] : [404, { message: 'Not Found' }];
  }

  const server = http.createServer(async (incoming, response) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const request = {
      method: incoming.method,
      url: incoming.url,
      body: text && JSON.parse(text).body,
    };
    requests.push(request);
    const [status, data, headers] =
      incoming.headers.authorization === `Bearer ${TOKEN}`
        ? (intercept?.(request, answer) ?? answer(request))
        : [401, { message: `Bad credentials: ${incoming.headers.authorization}` }];
    response.writeHead(status, headers).end(JSON.stringify(data));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const apiUrl = `http://127.0.0.1:${server.address().port}/api/v3`;
  const env = {
    GITHUB_API_URL: apiUrl,
    GITHUB_TOKEN: TOKEN,
    GITHUB_REPOSITORY: 'o/r',
    GITHUB_REF: 'refs/pull/7/merge',
  };
  return { comments, requests, env };
}
