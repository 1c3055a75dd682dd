// The precision and recall of the P0 rule, on functions drawn from published packages.
// `node bench/severity.js [SET]` measures; with `--unlabelled` it prints what still needs a label.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { globSync } from 'tinyglobby';
import { findingsOf } from '../dist/src/report/findings/index.js';
import { instrument, Numbering } from '../dist/src/mutate/instrument.js';
import { declaredName } from '../dist/src/mutate/surroundings.js';
import { selectOperators } from '../dist/src/mutate/operators/selection.js';
import { parse } from '../dist/src/analysis/parse.js';
import { isFunction, rootPath, walk } from '../dist/src/analysis/path.js';
import { workspace } from './layout.js';

const LINES = { least: 4, most: 35 };
/** From packages that are not about security, only functions with such words are drawn. */
const LOOKS_ALIKE = /auth|token|hash|role|escape|valid|sign|session|secret|exec|query|select|key/i;
/** From applications, only functions that mention something which may or may not be security. */
const IN_APPLICATION =
  /auth|token|role|valid|session|secret|owner|tenant|lock|attempt|path|saniti|escape|login|user|admin|allow|permi|access|password/i;

function unpack(spec) {
  const cwd = path.join(workspace, 'severity', spec.replaceAll('/', '+'));
  if (!fs.existsSync(path.join(cwd, 'package.json'))) {
    fs.mkdirSync(cwd, { recursive: true });
    const archive = execFileSync('npm', ['pack', spec, '--silent'], { cwd, encoding: 'utf8' });
    execFileSync('tar', ['xzf', archive.trim(), '--strip-components=1'], { cwd });
  }
  return cwd;
}

function functionsIn(file, source) {
  const found = [];
  walk(rootPath(parse(file, source).program), (at) => {
    const name = isFunction(at.node) && declaredName(at);
    if (!name) return true;
    const { start, end, loc } = at.node;
    const lines = loc.end.line - loc.start.line + 1;
    if (lines > LINES.most) return true;
    const key = `${file}:${loc.start.line} ${name}`;
    if (lines >= LINES.least) found.push({ key, file, source, start, end });
    return false;
  });
  return found;
}

function draw(spec, { files, count, lookAlike, application }) {
  const cwd = unpack(spec);
  const words = lookAlike ? LOOKS_ALIKE : application ? IN_APPLICATION : /^/;
  const lot = ({ key }) => hash('sha1', `${spec} ${key}`);
  return globSync(files, { cwd, ignore: ['**/*.d.ts', '**/*.{test,spec,min}.*'] })
    .flatMap((file) => functionsIn(file, fs.readFileSync(path.join(cwd, file), 'utf8')))
    .filter(({ source, start, end }) => words.test(source.slice(start, end)))
    .toSorted((a, b) => (lot(a) < lot(b) ? -1 : 1))
    .slice(0, count);
}

/** A function is flagged if most of its mutants would be P0 were they to survive. */
function isFlagged({ file, source, start, end }) {
  const settings = { selects: selectOperators(['all']), skippedNoise: [] };
  const mutants = instrument(file, source, settings, new Numbering())
    .mutants.filter(({ edit }) => edit.start >= start && edit.end <= end)
    .map((mutant) => ({ ...mutant, status: 'Survived', coveredBy: [] }));
  const { severities } = findingsOf([{ file, source, mutants }]);
  return (
    [...severities.values()].filter((severity) => severity === 'P0').length > mutants.length / 2
  );
}

const sets = JSON.parse(
  fs.readFileSync(path.join(import.meta.dirname, 'severity-labels.json'), 'utf8'),
);
const chosen = process.argv.slice(2).filter((word) => !word.startsWith('--'));
for (const name of chosen.length > 0 ? chosen : Object.keys(sets)) {
  const tally = { found: 0, missed: 0, 'false alarm': 0, passed: 0 };
  for (const [spec, entry] of Object.entries(sets[name])) {
    for (const drawn of draw(spec, entry)) {
      const label = entry.labels[drawn.key];
      if (process.argv.includes('--unlabelled')) {
        if (label === undefined)
          console.log(`## ${spec} ${drawn.key}\n${drawn.source.slice(drawn.start, drawn.end)}`);
        continue;
      }
      if (label === undefined) throw new Error(`${spec} ${drawn.key} has no label.`);
      const outcome = isFlagged(drawn)
        ? label
          ? 'found'
          : 'false alarm'
        : label
          ? 'missed'
          : 'passed';
      tally[outcome]++;
      if (outcome === 'missed' || outcome === 'false alarm')
        console.log(`  ${outcome}: ${spec} ${drawn.key}`);
    }
  }
  const share = (wrong) => `${((100 * tally.found) / (tally.found + wrong)).toFixed(1)}%`;
  if (!process.argv.includes('--unlabelled'))
    console.log(
      `${name}: precision ${share(tally['false alarm'])}, recall ${share(tally.missed)}`,
      tally,
    );
}
