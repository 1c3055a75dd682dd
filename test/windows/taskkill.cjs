// Stands in for Windows' `taskkill /pid N /t /f`, since that of Wine 8 lacks `/t`.
const { execFileSync } = require('node:child_process');

function idsIn(property) {
  const stdio = ['ignore', 'pipe', 'ignore'];
  return execFileSync('wmic', ['process', 'get', property], { stdio })
    .toString('utf16le')
    .match(/\d+/g);
}
const [ids, parents] = [idsIn('ProcessId'), idsIn('ParentProcessId')];
const tree = new Set([process.argv[process.argv.indexOf('/pid') + 1]]);
if (process.argv.includes('/t'))
  for (const parent of tree)
    for (const id of ids.filter((_, at) => parents[at] === parent)) tree.add(id);
for (const id of tree) process.kill(Number(id));
