// TypeScript 7, a native program that its package drives over a pipe.
import path from 'node:path';
import type * as Native from 'typescript/sync';
import { ERROR_CATEGORY, NO_TRUNCATION, type Overlay, type TypeProgram } from './program.ts';

export type NativeTypeScript = Pick<typeof Native, 'API'>;

/** A series of snapshots of one project, each with its own overlay. */
interface Snapshots {
  api: Native.API;
  take(overlay: Overlay): Native.Snapshot;
}

function layeredSnapshots({ API }: NativeTypeScript, config: string, first: Overlay): Snapshots {
  const api = new API({ cwd: path.dirname(config) });
  const layerOf = (texts: Iterable<[string, string]>) =>
    ({ kind: 'layer', files: Object.fromEntries(texts) }) as const;
  const base = api.createSnapshot({ openProjects: [config], fileSystem: layerOf(first) });
  return {
    api,
    take(overlay) {
      const changed = [...overlay].filter(([file, text]) => first.get(file) !== text);
      return base.update({ fileSystem: layerOf(changed), ensurePrograms: true });
    },
  };
}

/** TypeScript 7.0 has no layers, but asks for each file's text, and is told which have changed. */
function notifiedSnapshots({ API }: NativeTypeScript, config: string, first: Overlay): Snapshots {
  let shown = first;
  const fs = {
    readFile: (file: string) => shown.get(path.resolve(file)),
    fileExists: (file: string) => shown.has(path.resolve(file)) || undefined,
  };
  const api = new API({ cwd: path.dirname(config), fs: fs as never });
  const old = api as unknown as { updateSnapshot(changes: object): Native.Snapshot };
  old.updateSnapshot({ openProjects: [config] }).dispose();
  return {
    api,
    take(overlay) {
      const changed = [...overlay.keys()].filter((file) => shown.get(file) !== overlay.get(file));
      shown = overlay;
      return old.updateSnapshot({ fileChanges: { changed } });
    },
  };
}

export function openNative(ts: NativeTypeScript, config: string, first: Overlay): TypeProgram {
  const hasLayers = 'createSnapshot' in ts.API.prototype;
  const { api, take } = (hasLayers ? layeredSnapshots : notifiedSnapshots)(ts, config, first);
  let snapshot = take(first);
  const project = (): Native.Project => {
    const found = snapshot
      .getProjects()
      .find((it) => path.resolve(it.configFileName ?? '') === config);
    if (!found) throw new Error(`TypeScript could not open ${config}`);
    return found;
  };
  const has = (file: string): boolean =>
    project().program.getSourceFileMetadata(file) !== undefined;
  return {
    files: project()
      .program.getSourceFileNames()
      .map((file) => path.resolve(file)),
    configError: project().program.getConfigFileParsingDiagnostics()[0]?.text,
    show(overlay) {
      const earlier = snapshot;
      snapshot = take(overlay);
      earlier.dispose();
    },
    errorsIn(file) {
      const { program } = project();
      // An edit may take away the only import of a file.
      if (!has(file)) return [];
      return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
        .filter(({ category }) => category === ERROR_CATEGORY)
        .map(({ pos, code, text, reportsUnnecessary = false }) => ({
          start: pos,
          code,
          message: text,
          isUnused: reportsUnnecessary,
        }));
    },
    typesAt(file, offsets) {
      if (!has(file)) return [];
      const { checker } = project();
      return checker
        .getTypeAtPosition(file, offsets)
        .map((type) => (type ? checker.typeToString(type, undefined, NO_TRUNCATION) : ''));
    },
    close: () => api.close(),
  };
}
