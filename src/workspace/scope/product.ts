// The default scope: the code of the product, without what only serves to build, test or show it.
import path from 'node:path';
import { isFile } from '../../analysis/files.ts';
import { findUp } from '../../config/project.ts';
import type { Runner } from '../../model/runner.ts';
import { plural } from '../../model/spelling.ts';
import { istanbulScopeOf } from './coverage-settings.ts';
import { Layout } from './layout.ts';
import {
  isBesideProduct,
  isDeclaration,
  isGenerated,
  isTestMaterial,
  mayBeScript,
  mayBeTest,
  mayBeTooling,
} from './names.ts';
import { generatedByGit, ignoredByGit } from './repository.ts';

export type Project = Pick<Runner, 'root' | 'supportFiles' | 'coverage'>;
export type Warn = (warning: string) => void;

const SOURCE_FOLDERS = ['src', 'source', 'lib', 'app', 'pages'];
const RUNS_NO_UNIT_TESTS = /\.(?:bench|stories|cy|test-d)\.|(?:^|\/)(?:e2e|_*fixtures_*)\//;
const AREAS_SHOWN = 4;

function withoutIgnored(root: string, files: string[], warn: Warn): string[] {
  const ignored = new Set(
    ignoredByGit(root, files, ({ message }) => {
      if (findUp(root, '.git')) warn(`Files that git ignores may be mutated, since ${message}`);
    }),
  );
  const kept = files.filter((file) => !ignored.has(file));
  // A project may lie in a folder that an outer repository ignores as a whole.
  return kept.length > 0 ? kept : files;
}

/** What the packages ship, and what the tests load, each with all that it imports. */
function usedFiles(layout: Layout, { root, supportFiles }: Project, files: string[]) {
  const published = layout.packages.filter(
    (folder) =>
      isFile(path.join(root, folder, 'package.json')) &&
      !layout.manifestOf(folder).private &&
      !isBesideProduct(root, `${folder}/`),
  );
  const entries = layout.reachedFrom(published.flatMap((folder) => layout.entriesOf(folder)));
  const tests = files.filter((file) => {
    if (supportFiles.has(path.join(root, file))) return !mayBeTooling(file) || mayBeTest(file);
    if (!isTestMaterial(file) && !mayBeTest(file))
      return layout.textOf(file).includes('import.meta.vitest');
    return (
      layout.packages.includes(layout.packageOf(file)) &&
      !RUNS_NO_UNIT_TESTS.test(file) &&
      !isBesideProduct(root, file)
    );
  });
  const loaded = layout.reachedFrom([...tests, ...tests.flatMap((file) => layout.namedIn(file))]);
  return { published, entries, loaded };
}

/** A folder that holds some of the product's code holds no other kind, so all of it is taken. */
function widened(layout: Layout, used: string[], packages: string[], plain: string[]): string[] {
  const areas = new Set(used.map((file) => layout.areaOf(file)));
  for (const folder of new Set([...packages, ...used.map((file) => layout.packageOf(file))])) {
    const usual = SOURCE_FOLDERS.map((name) => path.posix.join(folder, name));
    for (const area of usual) areas.add(area);
    // Beside a folder of sources, or a list of what is shipped, loose files are mostly tools.
    if (layout.manifestOf(folder).files || used.some((file) => usual.includes(layout.areaOf(file))))
      areas.delete(folder);
  }
  return plain.filter((file) => areas.has(layout.areaOf(file)));
}

function placesOf(layout: Layout, files: string[]): string {
  const places = files.map((file) =>
    layout.areaOf(file) === layout.packageOf(file) ? file : `${layout.areaOf(file)}/`,
  );
  const all = [...new Set(places)].toSorted();
  const more = all.length > AREAS_SHOWN ? ` and ${all.length - AREAS_SHOWN} more` : '';
  return all.slice(0, AREAS_SHOWN).join(', ') + more;
}

/** Chooses among all the project's scripts, and says in one line what it chose and why. */
export function productOf(
  project: Project,
  all: string[],
  warn: Warn,
): { files: string[]; reason: string } {
  const { root, supportFiles } = project;
  const present = withoutIgnored(root, all, warn).filter(
    (file) => !isDeclaration(file) && !file.includes('.min.'),
  );
  const layout = new Layout(root, present);
  const written = present.filter((file) => !layout.isBuilt(file));
  const { published, entries, loaded } = usedFiles(layout, project, written);
  const sources = written.filter(
    (file) => !isTestMaterial(file) && !supportFiles.has(path.join(root, file)),
  );
  const isDoubtful = (file: string): boolean =>
    mayBeTooling(file) || (mayBeScript(file) && !loaded.has(file));
  const ordinary = sources.filter((file) => !isDoubtful(file) && !isBesideProduct(root, file));
  const imported = layout.reachedFrom(ordinary.filter((file) => layout.areaOf(file) !== '.'));
  const plain = sources.filter(
    (file) =>
      entries.has(file) ||
      (!isBesideProduct(root, file) && (!isDoubtful(file) || imported.has(file))),
  );

  const coverages = [project.coverage, istanbulScopeOf(root)].filter((each) => each !== undefined);
  const coverage = coverages.find(({ includes }) =>
    plain.some((file) => includes?.(path.join(root, file))),
  );
  let chosen: string[];
  let why: string;
  if (coverage) {
    const tested = sources.filter((file) => loaded.has(file) && !mayBeTooling(file));
    chosen = [...plain, ...tested].filter((file) => coverage.includes!(path.join(root, file)));
    why = `as in ${coverage.origin}`;
  } else {
    const listed = new Set(published.flatMap((folder) => layout.listedBy(folder)));
    const shipped = plain.filter((file) => entries.has(file) || listed.has(file));
    const used = [...shipped, ...plain.filter((file) => loaded.has(file))];
    chosen = used.length > 0 ? [...used, ...widened(layout, used, published, plain)] : plain;
    why = `from what ${shipped.length > 0 ? 'the package ships and ' : ''}the tests load`;
    if (used.length === 0) why = 'since no entry or test points to fewer';
  }
  chosen = [...new Set(chosen)];

  const leftOut: string[] = [];
  const leaveOut = (isOut: (file: string) => boolean, what: string): void => {
    const kept = chosen.filter((file) => !isOut(file));
    if (kept.length === chosen.length || kept.length === 0) return;
    leftOut.push(`${plural(chosen.length - kept.length, 'file')} ${what}`);
    chosen = kept;
  };
  for (const each of coverages) {
    const whose = each === coverage ? 'they' : each.origin;
    leaveOut((file) => each.excludes(path.join(root, file)), `that ${whose} exclude`);
  }
  const marked = new Set(generatedByGit(root, chosen));
  leaveOut((file) => marked.has(file) || isGenerated(layout.textOf(file)), 'of generated code');
  const less = leftOut.length > 0 ? `, less ${leftOut.join(' and ')}` : '';
  return {
    files: chosen,
    reason: `Mutating ${placesOf(layout, chosen)}, ${why}${less}. --mutate chooses others.`,
  };
}
