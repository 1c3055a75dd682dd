import { option, toggle } from '../config/options.ts';
import * as is from '../config/values.ts';
import { proposalsFor } from '../store/suggestions.ts';
import { FlipmutError } from '../model/errors.ts';
import { inert } from '../report/inert.ts';
import { repositoryPrefixOf } from '../report/output.ts';
import { commentBodyOf, postComment, withoutToken } from '../report/pull-request/comment.ts';
import { targetOf, tokenIn } from '../report/pull-request/target.ts';
import { inWorkspace, lastRunOf, json, printJson, type Command } from './command.ts';

const ACTIONS = {
  created: 'Posted the comment on',
  updated: 'Updated the comment on',
  unchanged: 'The comment is up to date on',
};

export const command: Command = {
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
    const { pr, repo, key } = flags as Record<string, string | undefined>;
    const { root, saved, reportFile } = await inWorkspace(args, lastRunOf);
    if (!saved)
      throw new FlipmutError(
        `There is no report at ${reportFile}. Run flipmut first, with the json reporter.`,
      );

    const hide = (text: string): string => withoutToken(text, tokenIn(process.env));
    const body = commentBodyOf(saved.run, {
      prefix: repositoryPrefixOf(root),
      key,
      proposals: proposalsFor(root, saved.run.findings),
    });
    if (flags['dry-run']) {
      if (flags['json']) printJson({ body: hide(body) });
      else process.stdout.write(hide(body));
      return 0;
    }
    const target = targetOf({ pr, repo }, process.env);
    const posted = await postComment(target, body, {
      signal,
      onWait: (reason, seconds) => console.error(`${reason}. Trying again in ${seconds} s.`),
    });
    const url = posted.url && inert(hide(posted.url));
    if (flags['json']) printJson({ ...posted, url });
    else
      console.log(
        `${ACTIONS[posted.action]} ${target.repository}#${target.pullRequest}${url ? `: ${url}` : '.'}`,
      );
    return 0;
  },
};
