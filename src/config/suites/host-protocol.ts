// What passes between flipmut and the host of a suite. All of it is JSON.
import type { Input } from '../../model/inputs.ts';
import type { WarmWorkers } from '../../model/runner.ts';
import type { TestFile } from '../../model/test-file.ts';

export interface Text {
  source: string;
  code: string;
}

/** The parts of a runner that grow as it works. */
export interface Observed {
  setupFiles: string[];
  inputs: Input[];
  bypassed: string[];
}

/** An open `Runner` as data. */
export interface Description {
  testFiles: TestFile[];
  openError?: string;
  supportFiles: string[];
  embeddedOptions?: unknown;
  maxWorkers?: number | null;
  facts: string;
  coverage?: { origin: string; included?: string[]; excluded: string[] };
  warm?: Pick<WarmWorkers, 'tiers' | 'startsSlowly' | 'inlinesEnums' | 'cacheDirectories'> & {
    hasTearDown: boolean;
  };
  observed: Observed;
}

export interface HostCall {
  id: number;
  method: 'open' | 'importsOf' | 'prepare' | 'launch' | 'failuresOf' | 'tearDown';
  args: unknown[];
}

export interface HostReply {
  id: number;
  result?: unknown;
  error?: string;
  observed?: Observed;
}
