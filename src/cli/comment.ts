import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { findRoot } from '../config/project.ts';
import { proposalsFor } from '../store/suggestions.ts';
import { FlipmutError } from '../model/errors.ts';
import { inert } from '../report/inert.ts';
import { repositoryPrefixOf } from '../report/output.ts';
import { commentBodyOf, postComment, withoutToken } from '../report/pull-request/comment.ts';
import { targetOf, tokenIn } from '../report/pull-request/target.ts';
import { defineCommand, inWorkspace, json, requireLastRun, printJson } from './command.ts';

const ACTIONS = {
  created: 'Posted the comment on',
  updated: 'Updated the comment on',
  unchanged: 'The comment is up to date on',
};

export const command = defineCommand({
  flags: {
    'dry-run': toggle('Print the comment, and post nothing'),
    pr: option('N', is.text('a number'), 'The pull request; from GitHub Actions by default'),
    repo: option('OWNER/NAME', is.text('a name'), 'The repository; from GitHub Actions by default'),
    key: option('NAME', is.text('a name'), 'Keeps several comments on one pull request apart'),
    json,
  },
  async run(args, signal) {
    const { flags, words } = args;
    if (words.length > 0)
      throw new FlipmutError(`Unexpected "${words[0]}". To name a pull request, use --pr NUMBER.`);
    const saved = await inWorkspace(args, requireLastRun);
    const root = findRoot(process.cwd());
    const hide = (text: string): string => withoutToken(text, tokenIn(process.env));
    const [prefix, proposals] = [repositoryPrefixOf(root), proposalsFor(root, saved.findings)];
    const body = hide(commentBodyOf(saved, { prefix, key: flags.key, proposals }));
    if (flags['dry-run']) return flags.json ? printJson({ body }) : console.log(body.trimEnd());
    const target = targetOf(flags, process.env);
    const posted = await postComment(target, body, {
      signal,
      onWait: (reason, seconds) => console.error(`${reason}. Trying again in ${seconds} s.`),
    });
    const url = posted.url && inert(hide(posted.url));
    const place = `${target.repository}#${target.pullRequest}`;
    if (flags.json) printJson({ ...posted, url });
    else console.log(`${ACTIONS[posted.action]} ${place}${url ? `: ${url}` : '.'}`);
  },
});
