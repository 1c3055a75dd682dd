// node bench/serve.js FOLDER FILE FIRST-LAST LINE COMMAND...
// In a scratch copy of a project, times the editor server's answer for the function on lines
// FIRST-LAST after each of three edits at the start of LINE, beside a plain run of COMMAND.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { createMessageConnection } from 'vscode-jsonrpc/node';

const [folder, file, lines, editedLine, command, ...args] = process.argv.slice(2);
const bin = path.join(import.meta.dirname, '../dist/src/cli/bin.js');
process.chdir(folder);
fs.rmSync('.flipmut', { recursive: true, force: true });
const server = spawn(process.execPath, [bin, 'serve', 'stdio'], { stdio: ['pipe', 'pipe', 2] });
const client = createMessageConnection(server.stdout, server.stdin);
client.listen();

const [first, last] = lines.split('-').map(Number);
const range = { start: { line: first, column: 1 }, end: { line: last + 1, column: 1 } };
const testFunction = async () => {
  const { files } = await client.sendRequest('mutationTest', { files: [{ path: file, range }] });
  return `${files[file].mutants.length} mutants`;
};
async function time(label, work) {
  const started = performance.now();
  console.log(label, await work(), `${Math.round(performance.now() - started)} ms`);
}

const source = fs.readFileSync(file, 'utf8');
try {
  await time('first answer:', testFunction);
  for (const edit of ['void null;', 'void undefined;', 'void NaN;']) {
    const texts = source.split('\n');
    texts[editedLine - 1] = edit + texts[editedLine - 1];
    fs.writeFileSync(file, texts.join('\n'));
    await time('after an edit:', testFunction);
    await time('plain run:', () => `exit code ${spawnSync(command, args).status}`);
  }
} finally {
  fs.writeFileSync(file, source);
  server.stdin.end();
}
