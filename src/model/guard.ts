// What the guard in each process of a run is told, and what it tells back. Paths are real and absolute.

export interface GuardOrder {
  /** The user's repository, which no run may change. */
  repository: string;
  /** The disposable copy that the run is in, and the project's folder there. */
  copy?: { folder: string; root: string };
  /** flipmut's own folder, which also holds each worker's temp folder. */
  scratch: string;
  systemTemp: string;
  /** When flipmut began. Older files are not the run's own. */
  since: number;
  /** What unmutated runs took outside the copy. Absent for such a run, which may take anything. */
  permits?: string[];
}

/**
 * - `took`: a permit that the run used
 * - `wrote`: the run changed a file that other runs can see
 * - `blocked`: a path or address that it was refused
 */
export type GuardEvent = [type: 'took' | 'wrote' | 'blocked', what: string];

/** In the scratch folder. A process that may only go on in a copy writes the reason there, and ends. */
export const COPY_REQUEST = 'needs-copy';

/** In the state folder, once an unmutated run has tried to write into an installed package. */
export const PACKAGES_REQUEST = 'needs-packages';

export const CONNECT = 'connect to ';
