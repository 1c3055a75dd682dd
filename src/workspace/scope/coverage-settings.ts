// The files that c8 or nyc is told to measure.
import fs from 'node:fs';
import path from 'node:path';
import { readLooseJson } from '../../config/json-text.ts';
import { coverageFromGlobs } from '../../config/coverage-globs.ts';
import { manifestOrNothing, stringsIn } from '../../config/packaging.ts';
import type { CoverageScope } from '../../model/runner.ts';

const FILES = ['.c8rc', '.c8rc.json', '.nycrc', '.nycrc.json'];

type Settings = { include?: unknown; exclude?: unknown } | undefined;

function readSettings(file: string): Settings {
  try {
    return fs.existsSync(file) ? (readLooseJson(file) as Settings) : undefined;
  } catch {
    return undefined; // The coverage tool will say what is wrong with it.
  }
}

export function istanbulScopeOf(root: string): CoverageScope | undefined {
  const { c8, nyc } = manifestOrNothing(root) as Record<string, Settings>;
  const places: [string, Settings][] = [
    ['package.json', c8 ?? nyc],
    ...FILES.map((name): [string, Settings] => [name, readSettings(path.join(root, name))]),
  ];
  const [include, exclude] = (['include', 'exclude'] as const).map((key) =>
    places
      .map(([place, settings]) => ({ place, globs: stringsIn(settings?.[key]) }))
      .find(({ globs }) => globs.length > 0),
  );
  const place = (include ?? exclude)?.place;
  return place === undefined
    ? undefined
    : coverageFromGlobs(`the coverage settings in ${place}`, root, include?.globs, exclude?.globs);
}
