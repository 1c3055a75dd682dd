// Seeded, random calls of `node:fs` in every style, aimed at a small tree of files.
import fs from 'node:fs';
import path from 'node:path';

export function plantTree(top) {
  for (const folder of ['a/b', 'c', 'empty'])
    fs.mkdirSync(path.join(top, folder), { recursive: true });
  for (const file of ['one', 'two', 'a/one', 'a/b/two', 'c/one', 'c/é [x]'])
    fs.writeFileSync(path.join(top, file), Buffer.from(`${file}\0\r\n`));
  fs.chmodSync(path.join(top, 'two'), 0o755);
  fs.symlinkSync('a/one', path.join(top, 'to-file'));
  fs.symlinkSync('a/b', path.join(top, 'to-folder'));
  fs.symlinkSync('c/missing', path.join(top, 'to-nothing'));
}

/** Each entry with its kind, mode and content, and for a file its time to the second. */
export function stateOfTree(top, state = {}, name = '.') {
  const file = path.join(top, name);
  const stats = fs.lstatSync(file);
  if (stats.isSymbolicLink()) state[name] = `→ ${fs.readlinkSync(file)}`;
  else if (stats.isFile())
    state[name] = `${stats.mode} ${stats.mtime.getTime()} ${fs.readFileSync(file, 'hex')}`;
  else {
    state[name] = `folder ${stats.mode}`;
    for (const entry of fs.readdirSync(file)) stateOfTree(top, state, path.join(name, entry));
  }
  return state;
}

/** This is also copied into projects as text, so it uses nothing else from this module. */
export async function vandalize(fs, top, seed, calls) {
  const next = () => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) / 2 ** 32;
  const pick = (...choices) => choices[Math.floor(next() * choices.length)];
  const name = () =>
    pick(
      'one',
      'two',
      'a',
      'a/',
      'a/one',
      'a/b',
      'a/b/two',
      'c',
      'c/one',
      'c/é [x]',
      'empty',
      'to-file',
      'to-folder',
      'to-folder/',
      'to-folder/two',
      'to-nothing',
      'new',
      'new/deep',
      'a/new',
      'fresh/../c/one',
    );
  const target = () =>
    pick(String, String, Buffer.from, (file) => new URL(`file://${file}`))(`${top}/${name()}`);
  const deep = () => ({ recursive: pick(true, true, false), force: pick(true, false) });
  const byPath = {
    writeFile: () => [target(), 'written', { flag: pick('w', 'wx', 'r+', 'a') }],
    appendFile: () => [target(), 'more'],
    readFile: () => [target(), { flag: pick('w+', 'a+') }],
    truncate: () => [target(), 1],
    chmod: () => [target(), pick(0o700, 0o777)],
    utimes: () => [target(), 1, 1],
    lutimes: () => [target(), 2, 2],
    unlink: () => [target()],
    rm: () => [target(), deep()],
    rmdir: () => [target()],
    mkdir: () => [target(), deep()],
    mkdtemp: () => [`${top}/${name()}`],
    rename: () => [target(), target()],
    link: () => [target(), target()],
    symlink: () => [`${top}/${name()}`, target()],
    copyFile: () => [target(), target()],
    cp: () => [
      `${top}/${pick('one', 'c', 'to-file')}`,
      `${top}/${pick('two', 'a', 'new/deep', 'to-file')}`,
      deep(),
    ],
  };
  const flags = () => pick('r', 'r+', 'w', 'a', fs.constants.O_RDWR | fs.constants.O_CREAT);
  const call = (method, args) =>
    pick(
      () => fs[`${method}Sync`](...args),
      () => fs.promises[method](...args),
      () => new Promise((resolve) => fs[method](...args, resolve)),
    )();
  const others = [
    () => {
      const descriptor = fs.openSync(target(), flags());
      const [method, ...args] = pick(
        ['write', 'x'],
        ['writev', [Buffer.from('y')]],
        ['ftruncate'],
        ['fchmod', 0o711],
        ['futimes', 3, 3],
        ['writeFile', 'z'],
      );
      try {
        fs[`${method}Sync`](descriptor, ...args);
      } finally {
        fs.closeSync(descriptor);
      }
    },
    async () => {
      const handle = await fs.promises.open(target(), flags());
      const [method, ...args] = pick(
        ['write', 'x'],
        ['appendFile', 'y'],
        ['truncate'],
        ['chmod', 0o711],
        ['utimes', 4, 4],
      );
      await handle[method](...args).finally(() => handle.close());
    },
    () =>
      new Promise((resolve) =>
        fs
          .createWriteStream(target())
          .on('error', () => {})
          .on('close', resolve)
          .end('streamed'),
      ),
  ];
  for (let count = 0; count < calls; count++) {
    const method = pick(...Object.keys(byPath));
    try {
      await (next() < 0.2 ? pick(...others)() : call(method, byPath[method]()));
    } catch {
      // Calls that fail are part of the test.
    }
  }
}

/** Also copied into projects as text. Half of the programs get the tree as their folder. */
export function vandalizeByPrograms(execSync, top, seed, calls) {
  const next = () => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) / 2 ** 32;
  const pick = (...choices) => choices[Math.floor(next() * choices.length)];
  for (let count = 0; count < calls; count++) {
    const cwd = pick(top, undefined);
    const target = () =>
      (cwd ? '' : `${top}/`) + pick('one', 'a', 'c', 'c/rows', 'to-file', 'new', '*');
    const line = pick(`rm -rf ${target()}`, `mv ${target()} ${target()}`, `echo x > ${target()}`);
    try {
      execSync(line, { cwd, stdio: 'ignore' });
    } catch {
      // Programs that fail are part of the test.
    }
  }
}
