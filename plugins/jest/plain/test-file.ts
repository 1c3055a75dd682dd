// Tells which test file a realm of a plain Jest process runs for.
const TEST_FILE = Symbol.for('flipmut.jest.testFile');
const EXPECT = Symbol.for('$$jest-matchers-object');

interface Marked {
  [TEST_FILE]?: string;
  [EXPECT]?: { state?: { testPath?: string } };
}

export function markRealm(realm: object, testFile: string | undefined): void {
  Object.defineProperty(realm, TEST_FILE, { value: testFile, configurable: true });
}

export function testFileOf(realm: Marked): string | undefined {
  // A runner that has `expect` in the main realm shares its modules between test files.
  if (realm === (globalThis as Marked)) return realm[TEST_FILE];
  // Up to Jest 25 only `expect` knows the file, once the set-up files have run.
  return realm[TEST_FILE] ?? realm[EXPECT]?.state?.testPath;
}
