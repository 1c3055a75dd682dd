// TypeScript 5 and 6, which are written in JavaScript and run in this process.
import path from 'node:path';
import { ERROR_CATEGORY, NO_TRUNCATION, type Overlay, type TypeProgram } from './program.ts';

// flipmut is built with TypeScript 7, which has no types for this API.
interface ClassicNode {
  pos: number;
  end: number;
  forEachChild<T>(visit: (child: ClassicNode) => T | undefined): T | undefined;
}
type SourceFile = ClassicNode & { fileName: string };

interface Diagnostic {
  start?: number;
  code: number;
  category: number;
  messageText: unknown;
  reportsUnnecessary?: unknown;
}

interface ClassicProgram {
  getSourceFile(file: string): SourceFile | undefined;
  getSourceFiles(): SourceFile[];
  getSyntacticDiagnostics(file: SourceFile): Diagnostic[];
  getSemanticDiagnostics(file: SourceFile): Diagnostic[];
  getTypeChecker(): {
    getTypeAtLocation(node: ClassicNode): unknown;
    typeToString(type: unknown, enclosing: undefined, flags: number): string;
  };
}

interface FileAccess {
  readFile(file: string): string | undefined;
  fileExists(file: string): boolean;
}

export interface ClassicTypeScript {
  version: string;
  sys: FileAccess;
  JSDocParsingMode?: { ParseForTypeErrors: number };
  getParsedCommandLineOfConfigFile(
    file: string,
    options: undefined,
    host: object,
  ): { fileNames: string[]; options: object; projectReferences?: unknown; errors: Diagnostic[] };
  createCompilerHost(options: object): FileAccess & {
    getSourceFile(file: string, ...rest: unknown[]): SourceFile | undefined;
  };
  createProgram(options: object): ClassicProgram;
  flattenDiagnosticMessageText(text: unknown, lineBreak: string): string;
}

function nodeAt(outer: ClassicNode, offset: number): ClassicNode {
  const inner = outer.forEachChild((child) =>
    child.pos <= offset && offset < child.end ? child : undefined,
  );
  return inner ? nodeAt(inner, offset) : outer;
}

export function openClassic(ts: ClassicTypeScript, config: string, first: Overlay): TypeProgram {
  let overlay = first;
  const textOf = (file: string): string | undefined => overlay.get(path.resolve(file));
  const files: FileAccess = {
    readFile: (file) => textOf(file) ?? ts.sys.readFile(file),
    fileExists: (file) => textOf(file) !== undefined || ts.sys.fileExists(file),
  };
  const messageOf = ({ messageText }: Diagnostic): string =>
    ts.flattenDiagnosticMessageText(messageText, '\n');
  const { fileNames, options, projectReferences, errors } = ts.getParsedCommandLineOfConfigFile(
    config,
    undefined,
    {
      ...ts.sys,
      ...files,
      onUnRecoverableConfigFileDiagnostic(diagnostic: Diagnostic) {
        throw new Error(messageOf(diagnostic));
      },
    },
  );

  const host = Object.assign(ts.createCompilerHost(options), files, {
    jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
  });
  // A file that is parsed and bound once serves every program in which its text is the same.
  const parse = host.getSourceFile.bind(host);
  const parsed = new Map<string, { text: string | undefined; tree: SourceFile | undefined }>();
  host.getSourceFile = (file, ...rest) => {
    const [text, known] = [textOf(file), parsed.get(file)];
    if (!known || known.text !== text) parsed.set(file, { text, tree: parse(file, ...rest) });
    return parsed.get(file)?.tree;
  };
  const create = (oldProgram?: ClassicProgram): ClassicProgram =>
    ts.createProgram({ rootNames: fileNames, options, projectReferences, host, oldProgram });
  let program = create();

  return {
    files: program.getSourceFiles().map(({ fileName }) => path.resolve(fileName)),
    configError: errors[0] && messageOf(errors[0]),
    show(next) {
      overlay = next;
      program = create(program);
    },
    errorsIn(file) {
      // An edit may take away the only import of a file.
      const tree = program.getSourceFile(file);
      if (!tree) return [];
      return [...program.getSyntacticDiagnostics(tree), ...program.getSemanticDiagnostics(tree)]
        .filter(({ category }) => category === ERROR_CATEGORY)
        .map((diagnostic) => ({
          start: diagnostic.start ?? 0,
          code: diagnostic.code,
          message: messageOf(diagnostic),
          isUnused: Boolean(diagnostic.reportsUnnecessary),
        }));
    },
    typesAt(file, offsets) {
      const [checker, tree] = [program.getTypeChecker(), program.getSourceFile(file)];
      if (!tree) return [];
      return offsets
        .map((offset) => checker.getTypeAtLocation(nodeAt(tree, offset)))
        .map((type) => checker.typeToString(type, undefined, NO_TRUNCATION));
    },
    close() {},
  };
}
