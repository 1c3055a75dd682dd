// Runs Node under Wine with the variables that Windows would give it. Wine spells `Path` in capitals.
const { spawnSync } = require('node:child_process');
const path = require('node:path');

const { PATH, ...others } = process.env;
const home = path.join(process.execPath, '../..');
const temp = path.join(home, 'temp');
const folders = [path.join(home, 'node'), path.join(home, 'node_modules/.bin'), PATH];
const env = { ...others, Path: folders.join(';'), TEMP: temp, TMP: temp };
const args = ['--require', path.join(__dirname, 'no-links.cjs'), ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status ?? 1;
