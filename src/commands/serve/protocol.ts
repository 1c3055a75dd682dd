// The messages of the mutation server protocol.
import type { DiscoveredMutant } from 'mutation-server-protocol';
import * as v from 'valibot';

/** StrykerJS's VS Code extension accepts no other version. */
export const PROTOCOL_VERSION = '0.4.0';

const position = v.object({ line: v.number(), column: v.number() });
const location = v.object({ start: position, end: position });
const files = v.nullish(v.array(v.object({ path: v.string(), range: v.nullish(location) })));
const mutant = v.object({
  id: v.string(),
  location: v.nullish(location),
  mutatorName: v.nullish(v.string()),
  replacement: v.nullish(v.string()),
});
const mutants = v.nullish(v.record(v.string(), v.object({ mutants: v.array(mutant) })));

export const PARAMS = {
  configure: v.object({ configFilePath: v.nullish(v.string()) }),
  discover: v.object({ files }),
  mutationTest: v.object({ files, mutants }),
};
export type Method = keyof typeof PARAMS;
export type Params = Partial<
  v.InferOutput<typeof PARAMS.configure> & v.InferOutput<typeof PARAMS.mutationTest>
>;

/** By path from the server's folder. */
export interface MutantsByFile<Mutant = DiscoveredMutant> {
  files: Record<string, { mutants: Mutant[] }>;
}
