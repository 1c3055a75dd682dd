import { isSourceFile, parse } from '../analysis/parse.ts';
import { importsOf } from '../analysis/imports.ts';
import { addFuel } from './loop-probes.ts';
import { runtimeCodeOf } from './runtime-code.ts';
import { Splices } from './splices.ts';

const MAY_LOOP_FOREVER = /\bwhile\s*\(|\bfor\s*\([^;)]*;/;
const OPTED_OUT = /(?:flipmut|stryker)\s+disable/i;

/**
 * Adds fuel to the loops of a project file that has no mutants, since a mutant elsewhere can send
 * it spinning. A file that cannot take it is left to the clock.
 */
export function withFuel(file: string, source: string): string {
  if (!isSourceFile(file) || !MAY_LOOP_FOREVER.test(source) || OPTED_OUT.test(source))
    return source;
  try {
    const { program } = parse(file, source);
    const splices = new Splices();
    addFuel(runtimeCodeOf(program, importsOf(program)), splices, file);
    return splices.applyTo(source);
  } catch {
    return source;
  }
}
