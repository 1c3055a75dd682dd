// A baseline speaks of mutants and probes by numbers that hold for one run only. In the store they
// are numbered through the parts of the sources that the test file ran.
import type { FileBaseline } from '../verdict/calibration.ts';
import { infectedOutsideTests, statefulPackagesOf } from '../verdict/observations.ts';
import type { InstrumentedFile } from '../mutate/instrument.ts';
import type { Recording } from '../model/run.ts';
import type { TestFile } from '../model/test-file.ts';
import { digestOf } from '../analysis/digest.ts';
import { OUTLINE } from '../analysis/fingerprint.ts';
import type { Bits, HashedDependencies, StoredBaseline } from './format.ts';
import { SourceParts } from './source-parts.ts';

type Sources = Map<string, InstrumentedFile>;

function ranPartOf(
  source: InstrumentedFile,
  bodies: number[] | 'all',
): { mutants: number[]; probes: number[]; layout: string } {
  const all = SourceParts.of(source);
  const parts = [OUTLINE, ...(bodies === 'all' ? all.print.bodies.keys() : bodies)].map((part) =>
    all.part(part),
  );
  return {
    mutants: parts.flatMap(({ mutants }) => mutants),
    probes: parts.flatMap(({ probes }) => probes),
    layout: digestOf(parts.map(({ layout }) => layout.join()).join('|')),
  };
}

const positionsOf = (numbers: number[]): Map<number, number> =>
  new Map(numbers.map((number, position) => [number, position]));

/** Undefined if the baseline reached code that its dependencies do not account for. */
export function encodeBaseline(
  baseline: FileBaseline | 'unrelated',
  dependencies: HashedDependencies,
  sources: Sources,
): StoredBaseline | undefined {
  const ran = Object.entries(dependencies.code).flatMap(([file, bodies]) => {
    const source = sources.get(file);
    return source ? { file, ...ranPartOf(source, bodies) } : [];
  });
  const stored = {
    dependencies,
    sources: ran.map(({ file, layout, mutants, probes }) => ({
      file,
      layout,
      mutants: mutants.length,
      probes: probes.length,
    })),
  };
  if (baseline === 'unrelated') return stored;

  const { file: _file, stepDown, recording, recordings, ...facts } = baseline;
  const mutants = positionsOf(ran.flatMap((each) => each.mutants));
  const probes = positionsOf(ran.flatMap((each) => each.probes));
  const isAccountedFor =
    recordings.every(({ reached, infected }) =>
      [...reached, ...infected].every((mutant) => mutants.has(mutant)),
    ) && recording.probes.every(([probe]) => probes.has(probe));
  if (!isAccountedFor) return undefined;
  const bitsOf = (numbers: number[] = []): Bits => {
    const bytes = Buffer.alloc(numbers.length > 0 ? Math.ceil(mutants.size / 8) : 0);
    for (const number of numbers)
      bytes[mutants.get(number)! >> 3]! |= 1 << (mutants.get(number)! & 7);
    return bytes.toString('base64');
  };
  const inAnyRun = (key: 'reached' | 'infected' | 'reachedOutsideTests'): Bits =>
    bitsOf(recordings.flatMap((run) => run[key]));
  return {
    ...stored,
    run: {
      ...facts,
      leak: stepDown?.tier === 'fresh' ? stepDown.reason : undefined,
      recording: {
        tests: recording.tests.map((test) => ({
          ...test,
          reached: bitsOf(test.reached),
          infected: bitsOf(test.infected),
        })),
        reached: inAnyRun('reached'),
        infected: inAnyRun('infected'),
        reachedOutsideTests: inAnyRun('reachedOutsideTests'),
        infectedOutsideTests: bitsOf(recordings.flatMap(infectedOutsideTests)),
        differing: bitsOf(recording.differing),
        probes: recording.probes.map(([probe, count]) => [probes.get(probe)!, count]),
        usesServer: recordings.some(({ usesServer }) => usesServer),
        exclusive: recordings.some(({ exclusive }) => exclusive),
        statefulPackages: statefulPackagesOf(recordings),
      },
    },
  };
}

/** Undefined if this run has mutants, in code that the file runs, which the stored one had not. */
export function decodeBaseline(
  { dependencies, sources: storedSources, run }: StoredBaseline,
  file: TestFile,
  sources: Sources,
): FileBaseline | 'unrelated' | undefined {
  const known = new Set(storedSources.map((stored) => stored.file));
  if (Object.keys(dependencies.code).some((module) => sources.has(module) && !known.has(module)))
    return undefined;
  // Zeros stand for the mutants and probes of a file that has left the scope.
  const ran = storedSources.map((stored) => {
    const source = sources.get(stored.file);
    const blanks = (length: number): number[] => Array.from({ length }, () => 0);
    return source
      ? ranPartOf(source, dependencies.code[stored.file] ?? 'all')
      : { layout: stored.layout, mutants: blanks(stored.mutants), probes: blanks(stored.probes) };
  });
  if (ran.some(({ layout }, index) => layout !== storedSources[index]?.layout)) return undefined;
  if (!run) return 'unrelated';

  const mutants = ran.flatMap((each) => each.mutants);
  const probes = ran.flatMap((each) => each.probes);
  const numbersOf = (bits: Bits): number[] => {
    const bytes = Buffer.from(bits, 'base64');
    const isSet = (at: number): number => (bytes[at >> 3] ?? 0) & (1 << (at & 7));
    return bits ? mutants.filter((number, at) => number > 0 && isSet(at)) : [];
  };
  const stored = run.recording;
  const recording: Recording = {
    tests: stored.tests.map((test) => ({
      ...test,
      reached: numbersOf(test.reached),
      infected: numbersOf(test.infected),
    })),
    reached: numbersOf(stored.reached),
    infected: numbersOf(stored.infected),
    reachedOutsideTests: numbersOf(stored.reachedOutsideTests),
    infectedOutsideTests: numbersOf(stored.infectedOutsideTests),
    differing: numbersOf(stored.differing),
    probes: stored.probes.flatMap(([position, count]): Recording['probes'] =>
      probes[position] ? [[probes[position], count]] : [],
    ),
    usesServer: stored.usesServer,
    exclusive: stored.exclusive,
    statefulPackages: stored.statefulPackages,
    loadedElsewhere: [],
    bypassed: [],
    stringified: [],
  };
  if (recording.probes.length + recording.reached.length === 0) return 'unrelated';
  const stepDown = file.stepDown ?? (run.leak ? { tier: 'fresh', reason: run.leak } : undefined);
  return { ...run, file, stepDown, recording, recordings: [recording], isReused: true };
}
