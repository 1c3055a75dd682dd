import { hash } from 'node:crypto';
import { applyEdit } from '../dist/src/model/mutant.js';
import { parse } from '../dist/src/analysis/parse.js';
import { Lines } from '../dist/src/analysis/text.js';

const LAYOUT = new Set(['start', 'end', 'loc', 'extra', 'comments']);
const FILLERS = /^(?:Stryker was here!?|flipmut)$/;

/** Drops what the two tools write differently for one and the same edit. */
function essence(key, node) {
  if (LAYOUT.has(key)) return undefined;
  if (node?.type === 'TemplateLiteral' && node.expressions.length === 0) {
    return essence(key, { type: 'StringLiteral', value: node.quasis[0].value.cooked });
  }
  if (node?.type === 'StringLiteral') return `"${node.value.replace(FILLERS, 'filler')}"`;
  return node;
}

/** StrykerJS replaces syntax nodes, so its text can need the parentheses that its report omits. */
function fingerprintsOf(file, source, { location, replacement }) {
  const lines = new Lines(source);
  const [start, end] = [lines.offsetAt(location.start), lines.offsetAt(location.end)];
  return [replacement, `(${replacement})`].flatMap((text) => {
    try {
      const { program } = parse(file, applyEdit(source, { start, end, text }));
      return [hash('sha1', file + JSON.stringify(program, essence))];
    } catch {
      return [];
    }
  });
}

const mutantsOf = (report) =>
  Object.entries(report.files).flatMap(([file, { source, mutants }]) =>
    mutants.map((mutant) => ({ ...mutant, file, prints: fingerprintsOf(file, source, mutant) })),
  );

const isDetected = (status) => status === 'Killed' || status === 'Timeout';

/** Pairs the mutants that give the same program, and lists the pairs that the tools judge apart. */
export function compareReports(ourReport, theirReport) {
  const byPrint = new Map(mutantsOf(ourReport).map((mutant) => [mutant.prints[0], mutant]));
  const unpaired = new Map(byPrint);
  const result = { shared: 0, disagreements: [], onlyTheirs: [] };
  for (const theirs of mutantsOf(theirReport)) {
    const print = theirs.prints.findLast((candidate) => byPrint.has(candidate));
    if (!print) {
      result.onlyTheirs.push(theirs);
      continue;
    }
    const ours = byPrint.get(print);
    unpaired.delete(print);
    result.shared++;
    if (isDetected(ours.status) !== isDetected(theirs.status)) {
      result.disagreements.push({ ...ours, theirStatus: theirs.status });
    }
  }
  return { ...result, onlyOurs: [...unpaired.values()] };
}
