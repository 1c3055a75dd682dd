import type { Program, TSEnumDeclaration } from '@babel/types';
import { isNamed } from '../analysis/nodes.ts';
import { childOf, contains, rootPath, walk, type Path } from '../analysis/path.ts';
import { candidatesIn } from './candidates.ts';
import type { ParsedFile } from './filters/filter.ts';
import { filterFor, type FilterSettings } from './filters/index.ts';
import { idMaker } from './ids.ts';
import type { MutantList } from './mutant-list.ts';
import { surroundingsOf } from './surroundings.ts';

interface EnumValues {
  name: string;
  /** The members' initializers and all that is in them, parents first. */
  paths: Path[];
  /** TypeScript's own compiler writes such values into the files that import them. */
  isSharedConst: boolean;
}

function isExported({ node, parent }: Path<TSEnumDeclaration>, program: Program): boolean {
  if (parent?.node.type === 'ExportNamedDeclaration') return true;
  // A local enum can still give its values to an export.
  return program.body.some(
    (statement) =>
      statement.type.includes('Export') &&
      contains(statement, (inner) => isNamed(inner, node.id.name)),
  );
}

function enumValuesIn(program: Program, source: string): EnumValues[] {
  const enums: EnumValues[] = [];
  if (!/\benum\s/.test(source)) return enums;
  walk(rootPath(program), (path) => {
    const { node } = path;
    if ('declare' in node && node.declare) return false;
    if (node.type !== 'TSEnumDeclaration') return true;
    const paths: Path[] = [];
    for (const member of node.members) {
      if (!member.initializer) continue;
      const value = childOf(childOf(path, 'members', member), 'initializer', member.initializer);
      walk(value, (inner) => void paths.push(inner));
    }
    const isSharedConst = node.const === true && isExported({ ...path, node }, program);
    enums.push({ name: node.id.name, paths, isSharedConst });
    return false;
  });
  return enums;
}

/** Compilers work out an enum's values as they compile, so these can never be put behind a switch. */
export function addEnumMutants(
  parsed: ParsedFile,
  program: Program,
  list: MutantList,
  settings: FilterSettings & { inlinesEnums?: boolean },
): void {
  const { file, source } = parsed;
  const enums = enumValuesIn(program, source);
  if (enums.length === 0) return;
  const all = enums.flatMap(({ paths }) => paths);
  const filter = filterFor({ ...parsed, paths: [...parsed.paths, ...all] }, settings);
  const surroundings = surroundingsOf(all);
  // Enum mutants are counted apart, so that they shift no other mutant's id.
  const idOf = idMaker(`${file} enum`);
  for (const { name: functionName, paths, isSharedConst } of enums) {
    for (const found of candidatesIn(paths, source)) {
      // StrykerJS leaves enums alone.
      const candidate = { ...found, stryker: undefined };
      const around = { ...surroundings(candidate.path.node), functionName };
      list.add(candidate, idOf(candidate, source, functionName), functionName, () => ({
        ignored: filter.reasonToIgnore(candidate, around),
        isEdit: true,
        readByCompiler: isSharedConst && settings.inlinesEnums ? 'across files' : 'in its file',
      }));
    }
  }
}
