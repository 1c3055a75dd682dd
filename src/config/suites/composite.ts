// Several suites as one runner. A test file's `project` tells which suite it belongs to.
import os from 'node:os';
import path from 'node:path';
import { FlipmutError } from '../../model/errors.ts';
import { isWithin } from '../../model/paths.ts';
import type { RunnerRequest } from '../../model/plugin.ts';
import type { CoverageScope, Runner, WarmWorkers } from '../../model/runner.ts';
import type { TestFile } from '../../model/test-file.ts';
import { describeOnce } from './descriptions.ts';
import { descriptionOf, type Description, type Observed } from './host-protocol.ts';
import { HostedSuite } from './hosted-suite.ts';
import { openOrPlain } from './plain-runner.ts';
import { moverOf, requestOf } from './request.ts';
import type { Suite } from './suite.ts';

/** A host takes some 150 MB, so beyond this many each ends once it has described its suite. */
const MAX_IDLE_HOSTS = 8;

/** Shared between the opens of one project, so that a copy of it starts no host to learn the same. */
export interface Descriptions {
  userRoot: string;
  known?: Description[];
}

interface Member {
  host: HostedSuite;
  description: Description;
  folder: string;
}

/** The runner's own name for a project of the suite. Undefined if the project is another suite's. */
export function ownProjectOf({ name }: Suite, project: string): string | undefined {
  if (project === name) return '';
  return project.startsWith(`${name}: `) ? project.slice(name.length + 2) : undefined;
}

async function describe(hosts: HostedSuite[], given: RunnerRequest): Promise<Description[]> {
  const descriptions: Description[] = [];
  const pending = hosts.entries();
  const work = async (): Promise<void> => {
    for (const [index, host] of pending) {
      const { suite } = host;
      const request = requestOf(suite, given);
      // A suite without a host, or whose host fails, is described as a runner that did not open.
      const unopened = async (open?: () => Promise<never>): Promise<Description> =>
        descriptionOf(await openOrPlain({ ...suite.plugin, open }, request));
      const open = () => host.open().catch((error) => unopened(() => Promise.reject(error)));
      const description = !suite.plugin.open
        ? await unopened()
        : await (hosts.length > 1 ? describeOnce(given.root, suite, request, open) : open());
      if (hosts.length > MAX_IDLE_HOSTS || !description.warm) await host.close();
      descriptions[index] = description;
    }
  };
  await Promise.all(
    Array.from({ length: Math.min(os.availableParallelism(), MAX_IDLE_HOSTS) }, work),
  );
  return descriptions;
}

/** A source is judged by the coverage settings of the nearest suite above it. */
function coverageOf(members: Member[]): CoverageScope | undefined {
  const scopes = members
    .toSorted((a, b) => b.folder.length - a.folder.length)
    .map(({ folder, description: { coverage } }) => ({
      folder,
      origin: coverage?.origin,
      included: coverage?.included && new Set(coverage.included.map(path.normalize)),
      excluded: new Set(coverage?.excluded.map(path.normalize)),
    }));
  const origin = scopes.find((scope) => scope.origin)?.origin;
  if (!origin) return undefined;
  const excludes = (file: string): boolean => {
    const scope = scopes.find(({ folder }) => isWithin(folder, file));
    // Settings that name only files of other packages say nothing of this one.
    const isLeftOut = scope?.included && scope.included.size > 0 && !scope.included.has(file);
    return Boolean(isLeftOut || scope?.excluded.has(file));
  };
  const [{ included } = {}] = scopes.length === 1 ? scopes : [];
  return { origin, excludes, includes: included && ((file) => included.has(file)) };
}

export async function openComposite(
  suites: Suite[],
  request: RunnerRequest,
  shared: Descriptions,
): Promise<Omit<Runner, 'plugin'>> {
  const { root } = request;
  const hosts = suites.map((suite) => new HostedSuite(suite, requestOf(suite, request)));
  const descriptions = shared.known
    ? moverOf(shared.userRoot, root)(shared.known)
    : await describe(hosts, request);
  const isCopy = root !== shared.userRoot;
  if (!isCopy) shared.known = descriptions;
  const members = hosts.flatMap((host, index): Member[] => {
    const description = descriptions[index];
    return description
      ? [{ host, description, folder: path.resolve(root, host.suite.folder) }]
      : [];
  });

  const origins = new Map<string, Member & { file: TestFile }>();
  const keyOf = (file: TestFile): string => `${file.project} ${file.path}`;
  const testFiles = members.flatMap((member) =>
    member.description.testFiles.map((own): TestFile => {
      const [{ name }, { openError }] = [member.host.suite, member.description];
      const file = {
        ...own,
        // The kernel knows a whole suite by the root as its path.
        path: own.path === member.folder ? root : own.path,
        project:
          members.length === 1 ? own.project : [name, own.project].filter(Boolean).join(': '),
        environment: `${name} ${own.environment}`,
        openError: openError === undefined ? undefined : new FlipmutError(openError),
      };
      origins.set(keyOf(file), { ...member, file: own });
      return file;
    }),
  );
  const originOf = (file: TestFile) => {
    const origin = origins.get(keyOf(file));
    if (!origin) throw new Error(`No suite has ${keyOf(file)}`);
    return origin;
  };
  const gathered = <Key extends keyof Observed>(key: Key): Observed[Key] =>
    [
      ...new Set(
        members.flatMap(({ host, description }) => (host.observed ?? description.observed)[key]),
      ),
    ] as Observed[Key];

  const kinds = descriptions.flatMap(({ warm }) => warm ?? []);
  const warm: WarmWorkers = {
    tiers: kinds[0]?.tiers.filter((tier) => kinds.every(({ tiers }) => tiers.includes(tier))) ?? [],
    startsSlowly: kinds.some(({ startsSlowly }) => startsSlowly),
    inlinesEnums: descriptions.some((each) => !each.warm || each.warm.inlinesEnums),
    cacheDirectories: kinds.flatMap(({ cacheDirectories }) => cacheDirectories),
    async prepare(texts, changedFiles, concurrency) {
      await Promise.all(hosts.map((host) => host.take({ texts, concurrency }, changedFiles)));
      // A copy goes back to its present state after each run, so a global set-up cannot wait there.
      const eager = members.filter(({ description }) => isCopy && description.warm?.hasTearDown);
      await Promise.all(eager.map(({ host }) => host.ready()));
    },
    workerData: (file) => originOf(file).host.workerData,
    tearDown: kinds.some(({ hasTearDown }) => hasTearDown)
      ? async () => void (await Promise.all(hosts.map((host) => host.tearDown())))
      : undefined,
    launch: (file, preload, slot) =>
      originOf(file).host.ask('launch', originOf(file).file, preload, slot),
    bypassedSources: () => gathered('bypassed'),
    // The answer for a recorded run also brings what the runner has read for it.
    failuresOf: async (file, { unhandled, forHost, recording }) =>
      recording || forHost || unhandled.length > 0
        ? originOf(file).host.ask('failuresOf', originOf(file).file, { unhandled, forHost })
        : [],
  };
  const maxWorkers = Math.min(...descriptions.map((each) => each.maxWorkers ?? Infinity));
  return {
    root,
    testFiles,
    supportFiles: new Set(descriptions.flatMap(({ supportFiles }) => supportFiles)),
    embeddedOptions: members.length === 1 ? descriptions[0]?.embeddedOptions : undefined,
    maxWorkers,
    setup: {
      files: () => gathered('setupFiles'),
      facts: descriptions.map(({ facts }) => facts),
      inputs: () => gathered('inputs'),
    },
    coverage: coverageOf(members),
    async importsOf(module, text, file, isThorough) {
      const { host, description, file: own } = originOf(file);
      return description.warm && host.ask('importsOf', module, text, own, isThorough);
    },
    warm: kinds.length > 0 ? warm : undefined,
    close: async () => void (await Promise.all(hosts.map((host) => host.close()))),
  };
}
