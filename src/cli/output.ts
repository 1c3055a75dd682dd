const writeOutput = process.stdout.write.bind(process.stdout);

/** Writes a line to standard output, also while that is diverted. */
export const printLine = (text: string): void => void writeOutput(`${text}\n`);

/** Programs read the output, so what a config or a global set-up prints goes to stderr. */
export async function withOutputDiverted<Result>(work: () => Promise<Result>): Promise<Result> {
  const { write } = process.stdout;
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    return await work();
  } finally {
    process.stdout.write = write;
  }
}
