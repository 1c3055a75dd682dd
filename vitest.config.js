export default {
  test: {
    include: ['test/{unit,smoke,contract,e2e}/**/*.test.js'],
    // Most tests start real runners, and no test is about how long that takes.
    testTimeout: 180_000,
    // One more than two cores, since tests also wait for timers and processes.
    maxWorkers: 3,
  },
};
