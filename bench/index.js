// npm run bench [-- PART… PROJECT… --keep-stryker --sample N --against COMMIT_OR_TARBALL… --rounds N]
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { packFlipmut } from './layout.js';
import { projects } from './projects.js';

const LAST_RELEASE = '33bb21d';

const PARTS = {
  versus: './versus.js',
  release: './release.js',
  isolate: './isolate.js',
  'small-file': './small-file.js',
  'small-change': './small-change.js',
  watch: './watch.js',
  'hot-loop': './hot-loop.js',
  scaling: './scaling.js',
  everyday: './everyday.js',
  large: './large.js',
  suggest: './suggest.js',
};

const { values, positionals } = parseArgs({
  options: {
    'keep-stryker': { type: 'boolean' },
    sample: { type: 'string' },
    against: { type: 'string', multiple: true, default: [LAST_RELEASE] },
    rounds: { type: 'string', default: '1' },
  },
  allowPositionals: true,
});
const unknown = positionals.find((word) => !(word in PARTS || word in projects));
if (unknown) {
  console.error(
    `"${unknown}" is none of ${[...Object.keys(PARTS), ...Object.keys(projects)].join(', ')}.`,
  );
  process.exit(2);
}
const chosenOf = (table) => {
  const named = positionals.filter((word) => word in table);
  return named.length > 0 ? named : Object.keys(table);
};
if (chosenOf(PARTS).includes('versus') && parseInt(process.versions.node) < 22) {
  console.error('StrykerJS 10 needs Node 22 or later. Put such a Node first on the PATH.');
  process.exit(2);
}

const memory = Math.round(os.totalmem() / 2 ** 30);
console.log(
  `${os.availableParallelism()} cores (${os.cpus()[0].model}), ${memory} GB, Node ${process.versions.node}`,
);
const settings = {
  tarball: packFlipmut(),
  names: chosenOf(projects),
  keepStryker: values['keep-stryker'],
  sample: values.sample,
  against: values.against.map((build) => (build.endsWith('.tgz') ? path.resolve(build) : build)),
  rounds: Number(values.rounds),
};
for (const part of chosenOf(PARTS)) await (await import(PARTS[part])).run(settings);
