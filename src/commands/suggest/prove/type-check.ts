import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { findUp } from '../../../config/project.ts';
import { isWithin } from '../../../model/paths.ts';
import { isTypeScript } from '../../../analysis/parse.ts';
import { makeFolder } from '../../../store/suggestions.ts';
import type { Draft } from '../write/drafts.ts';
import { binOf } from '../write/formatter.ts';
import { newFile, relocated } from '../write/test-file.ts';

const DIAGNOSTIC = /^(?:.*[\\/])?draft-(\w+)\.\w+\(\d+,\d+\): error (TS\d+: .*)$/gm;
/** The project does not declare the runner's globals for this folder, which is no fault of a test. */
const UNDECLARED_RUNNER =
  /Cannot find name '(?:it|test|describe|expect|vi|jest|setTimeout|console)'/;

/** Checks drafts with the project's own compiler and config, from a folder under `.flipmut`. */
export class TypeChecker {
  /** Why a check could not be made, for each config where that was so. */
  readonly warnings = new Set<string>();
  readonly #root: string;
  readonly #signal: AbortSignal;

  constructor(root: string, signal: AbortSignal) {
    this.#root = root;
    this.#signal = signal;
  }

  /** The first error of each draft that has one. */
  async errorsIn(drafts: Draft[]): Promise<Map<Draft, string>> {
    const errors = new Map<Draft, string>();
    for (const config of new Set(drafts.flatMap((draft) => this.#configOf(draft) ?? []))) {
      const own = drafts.filter((draft) => this.#configOf(draft) === config);
      const output = await this.#compile(config, own);
      const found = [...output.matchAll(DIAGNOSTIC)];
      // The compiler stops short of types when it meets a bad option or a syntax error.
      if (!found.some(([, name]) => name === 'control') && !this.#signal.aborted)
        this.warnings.add(
          `The proposals were not type-checked with ${path.relative(this.#root, config)}: ${output.trim().split('\n')[0]}`,
        );
      for (const [, name, message] of found.toReversed()) {
        const draft = own[Number(name)];
        if (draft && !UNDECLARED_RUNNER.test(message!)) errors.set(draft, message!);
      }
    }
    return errors;
  }

  #configOf({ file }: Draft): string | undefined {
    if (!isTypeScript(file) || !binOf('typescript', 'tsc', this.#root)) return undefined;
    const folder = findUp(path.dirname(path.join(this.#root, file)), 'tsconfig.json');
    return folder && isWithin(this.#root, folder) ? path.join(folder, 'tsconfig.json') : undefined;
  }

  async #compile(config: string, drafts: Draft[]): Promise<string> {
    const folder = fs.mkdtempSync(path.join(makeFolder(this.#root), 'types-'));
    try {
      const texts = new Map([['draft-control.ts', "export const control: number = '';\n"]]);
      for (const [index, draft] of drafts.entries()) {
        const home = path.dirname(path.join(this.#root, draft.file));
        const text = relocated(draft.file, await newFile([draft]), home, folder);
        texts.set(`draft-${index}${path.extname(draft.file)}`, `${text}export {};\n`);
      }
      const compilerOptions = {
        rootDir: path.parse(folder).root,
        noEmit: true,
        emitDeclarationOnly: false,
        tsBuildInfoFile: null,
        composite: false,
        incremental: false,
      };
      const own = { extends: config, compilerOptions, files: [...texts.keys()] };
      for (const [name, text] of texts.set('tsconfig.json', JSON.stringify(own)))
        fs.writeFileSync(path.join(folder, name), text);
      const args = [
        binOf('typescript', 'tsc', this.#root)!,
        '--project',
        folder,
        '--pretty',
        'false',
      ];
      const options = { cwd: this.#root, signal: this.#signal, maxBuffer: Infinity };
      return await new Promise((resolve) =>
        execFile(process.execPath, args, options, (_error, stdout, stderr) =>
          resolve(stdout + stderr),
        ),
      );
    } finally {
      fs.rmSync(folder, { recursive: true, force: true });
    }
  }
}
