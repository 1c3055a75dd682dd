export default {
  test: {
    include: ['test/{unit,contract,e2e}/**/*.test.js'],
    // Most tests start real runners, and no test is about how long that takes.
    testTimeout: 180_000,
    maxWorkers: 2,
  },
};
