export const HELP = `Mutation testing for Vitest and Jest: would your tests notice if the code were wrong?

Usage
  flipmut [run] [test filters] [options] [-- runner arguments]
  flipmut init [--undo]      Set up "vitest --mutate" or "FLIPMUT=1 jest"
  flipmut list [globs]       List the mutants without running tests
  flipmut show ID            Show one mutant with its verdict and tests
  flipmut history            The trend, the weakest modules and the longest survivors
  flipmut mark IDs           Mark survivors as equivalent (--reason TEXT, --undo)
  flipmut merge FILES        Join the reports of shards
  flipmut comment            Post the last report on the GitHub pull request
                             (--dry-run, --pr N, --repo OWNER/NAME, --key NAME)
  flipmut verify [IDs]       Check the last report against plain runs of the suite
                             (--sample N, --all, --status LIST)
  flipmut review             One verdict on tests and code (--requirement FILE, --all,
                             --no-mutation, --tdd, --judge COMMAND, --judge-timeout SECONDS)
  flipmut suggest            Propose tests that are proven to kill survivors
                             (--budget SECONDS, --force, --generator COMMAND,
                             --generator-tries N, --generator-timeout SECONDS)
  flipmut accept [IDs]       Add proposed tests, asking about each (--all, --list, --reject)

What to mutate
  --mutate GLOB              Repeatable; ! excludes; file:10-20 limits the lines
  --operators LIST           Operators or categories; !name excludes; all or classic
  --include-noise LIST       Also run: logging, error-message, equivalent or all
  --since REF                Only functions changed since the merge base with REF
  --changed-lines            With --since: only the changed lines
  --max-per-function N       At most N mutants a function, by priority
  --sample N, --seed N       Judge a random sample
  --extreme                  Judge one random line
  --budget SECONDS           Stop after this long; the most valuable go first
  --shard K/N                Judge one of N even parts

Which tests
  --runner vitest|jest       Detected by default
  --config FILE              The runner's config file
  --project NAME             Only this project of the runner's config
  -t, --test-name-pattern P  Only tests whose name matches
  --all-tests                Also test files whose imports reach no mutated file

How to run
  --watch                    Stay warm, and judge what each save concerns
  --force                    Reuse nothing from earlier runs
  --concurrency N            Workers; from the cores by default
  --timeout SECONDS          The most one mutant may add to its tests' time (30)
  --flaky-runs N             Unmutated runs before mutating (3)
  --flaky stop|exclude       On a flaky test: stop, or go on without it (stop)
  --isolate                  Reach every verdict in a fresh environment

Results
  --threshold N              Exit with 1 below this score
  --fail-on P0|P1|P2         Exit with 1 on a finding this severe or worse
  --security-paths LIST      Files whose findings are P0; ! takes files out
  --security-names LIST      Names that make code P0; ! takes names out
  --reporter LIST            text, json, html (the default); markdown, github, sarif,
                             gitlab, istanbul
  --out DIR                  Where reports go (reports/flipmut)
  --json                     Print data instead of text
  --profile                  Show where the time went

Exit codes: 0 passed, 1 a failed gate or a mismatch, 2 bad options or set-up,
3 tests fail or are flaky without a mutant, 4 internal error.`;
