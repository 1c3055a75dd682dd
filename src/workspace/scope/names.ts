// What a file's name and first lines say about whether it is a product's code.
import fs from 'node:fs';
import path from 'node:path';
import picomatch from 'picomatch';

export const isDeclaration = picomatch(['**/*.d.{ts,mts,cts}'], { dot: true });
export const isTestByName = picomatch(
  [
    '**/*.{test,spec,test-d,bench,stories,cy}.*',
    '**/{__tests__,__mocks__,__fixtures__,__snapshots__}/**',
  ],
  { dot: true },
);
const isTestFolder = picomatch('**/{test,tests,spec,e2e,fixtures}/**');
export const isTestMaterial = (file: string): boolean => isTestByName(file) || isTestFolder(file);

/** The further names that AVA, tap and Node's test runner take for tests. */
export const mayBeTest = (file: string): boolean =>
  /(?:^|\/)(?:tests?|test-[^/]*|[^/]*[_-]test)\.\w+$/.test(file);

const isTestHelper = picomatch(
  [
    '**/*.{mock,mocks,fixture,fixtures}.*',
    '**/{,*.}test{,-,_}{util,helper}{,s}{.*,/**}',
    '**/{mocks,__stubs__}/**',
  ],
  { nocase: true },
);
/** Run by hand or by a build, unless the product or a test imports it. */
export const mayBeScript = picomatch(['**/scripts/**', '**/*.script.*']);

/** A config, or a helper of tests. An application may have such a name too, and then imports it. */
export const mayBeTooling = (file: string): boolean =>
  mayBeTest(file) ||
  isTestHelper(file) ||
  /(?:\.(?:config|conf|setup|workspace|preset)(?:\.\w+)+|(?:^|\/)(?:(?:gulp|grunt|danger|jake)file|setup-?tests?)\.\w+)$/i.test(
    file,
  ) ||
  /(?:^|\/)__\w*(?:test|bench|perf)\w*__\//.test(file) ||
  /^(?:[^/]+[_-]tests?|tests?[_-][^/]+)\//.test(file);

/** Folders that hold no product code when they lie beside a `package.json`. */
const BESIDE_THE_PRODUCT =
  /^(?:coverage|reports|examples?|samples?|demos?|playgrounds?|docs?|website|scripts|bench(?:marks?)?|public|vendor|cypress|storybook-static)$/i;

export function isBesideProduct(root: string, file: string): boolean {
  const parts = file.split('/').slice(0, -1);
  const isPackage = (depth: number): boolean =>
    depth === 0 || fs.existsSync(path.join(root, ...parts.slice(0, depth), 'package.json'));
  return parts.some((part, depth) => BESIDE_THE_PRODUCT.test(part) && isPackage(depth));
}

const SOURCE_MAP = /\n\/\/# sourceMappingURL=\S+\s*$/;
const FIRST_COMMENTS = /^(?:\s|#!.*|\/\/.*|\/\*[^]*?\*\/|<!--[^]*?-->|['"]use \w+['"];?)*/;
const SAYS_GENERATED =
  /@generated\b|\b(?:file|code|module|class) (?:is|was|has been) (?:auto(?:matically)?[- ]?)?generated\b|^\W*(?:auto(?:matically)?[- ]?generated(?: (?:by|from|with|file|code)\b|\W*$)|(?:code )?generated (?:by|from|with|using|via)\b)|\bthis is an? (?:auto[- ]?)?generated file\b|generated\b.*\bdo not (?:edit|modify)|\bdo not (?:edit|modify)\b.*generated\b/im;

export const isGenerated = (text: string): boolean =>
  SOURCE_MAP.test(text) || SAYS_GENERATED.test(FIRST_COMMENTS.exec(text.slice(0, 2000))![0]);
