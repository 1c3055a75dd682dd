// Stands in for Windows' `taskkill /pid N /t /f`, since that of Wine 8 lacks `/t`.
const { execSync } = require('node:child_process');

const idsIn = (property) =>
  execSync(`wmic process get ${property}`).toString().replaceAll('\0', '').match(/\d+/g);
const [ids, parents] = [idsIn('ProcessId'), idsIn('ParentProcessId')];
const tree = new Set([process.argv[process.argv.indexOf('/pid') + 1]]);
if (process.argv.includes('/t'))
  for (const parent of tree)
    for (const id of ids.filter((_, at) => parents[at] === parent)) tree.add(id);
for (const id of tree) process.kill(Number(id));
