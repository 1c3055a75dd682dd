// Real projects with their own suites, as published on npm. No library source is edited.

const vitest = 'vitest@4.1.12';
const jest = 'jest@30.5.2';
const react = ['jsdom@26', 'react@18', 'react-dom@18'];

const cssFiles = ['src/{index,TokenStream}.js', 'src/transforms/{flex,font,util}.js'];

const cssSources = ['src/**/*.js', '!src/__tests__/**'];

const cssSave = { file: 'src/transforms/flexFlow.js', after: 'tokenStream => {' };

// Inline, because StrykerJS 10 cannot read a Babel 7 config file.
const withBabel = {
  transform: {
    '[.]js$': [
      'babel-jest',
      { presets: [['@babel/preset-env', { targets: { node: 'current' } }]] },
    ],
  },
};

const exportDefault = (config) => `export default ${JSON.stringify(config)};\n`;
const moduleExports = (config) => `module.exports = ${JSON.stringify(config)};\n`;

/**
 * `remove` drops build output, `rewrite` adapts tests to today's runners, `write` adds the
 * configuration that the tarball lacks, and `mutate` is the fixed set of files that is timed.
 */
export const projects = {
  'css-vitest': {
    tarball: 'css-to-react-native@3.2.0',
    runner: 'vitest',
    remove: ['index.js'],
    rewrite: [['src/__tests__/*.js', /\bjest\b/g, 'vi']],
    write: {
      'vitest.config.mjs': exportDefault({
        test: { globals: true, include: ['src/__tests__/*.js'] },
      }),
    },
    install: [vitest],
    mutate: cssFiles,
    smallFile: 'src/transforms/flexFlow.js',
    save: cssSave,
    suggest: cssSources,
  },
  'css-jest': {
    tarball: 'css-to-react-native@3.2.0',
    runner: 'jest',
    remove: ['index.js'],
    write: { 'jest.config.js': moduleExports(withBabel) },
    install: [jest, '@babel/preset-env@7'],
    mutate: cssFiles,
    smallFile: 'src/transforms/flexFlow.js',
    save: cssSave,
    suggest: cssSources,
  },
  gensync: {
    tarball: 'gensync@1.0.0-beta.2',
    runner: 'jest',
    remove: ['test/.babelrc'],
    rewrite: [['test/index.test.js', /(describe\(.*), async \(\) =>/g, '$1, () =>']],
    write: { 'jest.config.js': moduleExports({ transform: {} }) },
    install: [jest, 'util.promisify@1'],
    mutate: ['index.js'],
    suggest: ['index.js'],
  },
  'exponential-backoff': {
    tarball: 'exponential-backoff@3.1.3',
    runner: 'jest',
    remove: ['dist'],
    rewrite: [['src/delay/always/*.spec.ts', /runTimersToTime/g, 'advanceTimersByTime']],
    write: {
      'tsconfig.json': JSON.stringify({
        compilerOptions: {
          target: 'es2020',
          module: 'commonjs',
          strict: true,
          useUnknownInCatchVariables: false,
          esModuleInterop: true,
          skipLibCheck: true,
          types: ['jest', 'node'],
        },
        include: ['src'],
      }),
      'jest.config.js': moduleExports({ preset: 'ts-jest', testMatch: ['**/*.spec.ts'] }),
    },
    install: [jest, 'ts-jest@29.4.15', 'typescript@5.9.3', '@types/jest@30', '@types/node@24'],
    mutate: ['src/**/*.ts', '!src/**/*.spec.ts'],
  },
  'react-calendar': {
    tarball: 'react-calendar@5.1.0',
    runner: 'vitest',
    remove: ['dist'],
    write: {
      'vitest.setup.ts': [
        "import '@testing-library/jest-dom/vitest';",
        "import { cleanup } from '@testing-library/react';",
        "import { afterEach } from 'vitest';",
        'afterEach(() => cleanup());',
      ].join('\n'),
      'vitest.config.mjs': exportDefault({
        oxc: { jsx: { runtime: 'automatic' } },
        test: { environment: 'jsdom', setupFiles: 'vitest.setup.ts' },
      }),
    },
    install: [
      vitest,
      ...react,
      '@types/react@18',
      '@testing-library/react@16',
      '@testing-library/dom@10',
      '@testing-library/jest-dom@6',
    ],
    mutate: ['src/shared/utils.ts', 'src/MonthView/Weekdays.tsx', 'src/Tile.tsx'],
  },
  'query-core': {
    tarball: '@tanstack/query-core@5.28.4',
    runner: 'vitest',
    remove: ['build'],
    write: {
      'tsconfig.json': JSON.stringify({
        compilerOptions: { target: 'es2020', useDefineForClassFields: false },
      }),
      'vitest.config.mjs': exportDefault({
        test: { environment: 'jsdom', include: ['src/**/*.test.tsx'] },
      }),
    },
    install: [vitest, ...react, '@testing-library/react@14', 'typescript@5.9.3'],
    mutate: ['src/mutationObserver.ts', 'src/hydration.ts', 'src/onlineManager.ts'],
  },
  // One long test file.
  'date-utils': {
    tarball: '@wojtekmaj/date-utils@1.5.1',
    runner: 'vitest',
    remove: ['dist'],
    write: { 'vitest.config.mjs': exportDefault({ test: { include: ['src/*.spec.ts'] } }) },
    install: [vitest],
    mutate: ['src/index.ts'],
  },
  // Mocks `fs`, `os`, a package and its own modules. The tests left out start programs or need the network.
  'wordpress-env': {
    tarball: '@wordpress/env@10.0.0',
    runner: 'jest',
    remove: ['lib/test', 'lib/config/test/{config-integration.js,__snapshots__}'],
    write: { 'jest.config.js': moduleExports({ testMatch: ['**/lib/config/test/*.js'] }) },
    install: [jest],
    mutate: ['lib/config/{parse-config,read-raw-config-file}.js'],
  },
  // Its dependencies hold state: the hooks of `@wordpress/hooks`, and the cache of `sprintf-js`.
  'wordpress-i18n': {
    tarball: '@wordpress/i18n@4.58.0',
    runner: 'jest',
    remove: ['build*', 'benchmark', 'tools', 'tsconfig*'],
    write: {
      'jest.config.js': moduleExports({
        ...withBabel,
        testMatch: ['**/src/test/*.js'],
        setupFilesAfterEnv: ['@wordpress/jest-console'],
        moduleNameMapper: { '^@wordpress/i18n$': '<rootDir>/src' },
      }),
    },
    install: [jest, '@babel/preset-env@7', '@wordpress/jest-console@7'],
    mutate: ['src/{create-i18n,sprintf}.js'],
  },
  // Its dependencies hold state: the locales of Moment, and its time zones.
  'wordpress-date': {
    tarball: '@wordpress/date@4.58.0',
    runner: 'vitest',
    remove: ['build*', 'tsconfig*'],
    write: {
      'vitest.config.mjs': exportDefault({ test: { globals: true, include: ['src/test/*.js'] } }),
    },
    install: [vitest],
    mutate: ['src/index.js'],
  },
  zod: {
    tarball: 'zod@4.6.7',
    runner: 'vitest',
    remove: ['v3', 'v4', 'v4-mini', 'mini', 'locales', 'index.*', 'compile.*'],
    write: {
      'tsconfig.json': JSON.stringify({
        compilerOptions: {
          target: 'esnext',
          module: 'nodenext',
          strict: true,
          skipLibCheck: true,
          types: ['node'],
          paths: { 'zod/*': ['./src/*/index.ts'] },
        },
        include: ['src/v3'],
        exclude: ['src/v3/benchmarks'],
      }),
      'vitest.config.mjs': String.raw`
        const src = new URL('./src', import.meta.url).pathname;
        export default {
          resolve: {
            alias: [
              { find: /^zod\/compile$/, replacement: src + '/compile.ts' },
              { find: /^zod(\/.*)?$/, replacement: src + '$1/index.ts' },
            ],
          },
          test: {
            include: ['src/**/*.test.ts'],
            exclude: ['**/{redos,treeshake,polyfill-collision}.test.ts'],
          },
        };`,
    },
    install: [
      vitest,
      '@seriousme/openapi-schema-validator@2',
      '@web-std/file@3',
      'typescript@5.9.3',
      '@types/node@24',
    ],
    mutate: ['src/v3/ZodError.ts', 'src/v3/helpers/parseUtil.ts'],
    suggest: ['src/v3/ZodError.ts', 'src/v3/helpers/parseUtil.ts', 'src/v3/locales/en.ts'],
    allSources: ['src/{v3,v4}/**/*.ts', '!**/{tests,benchmarks}/**'],
  },
};
