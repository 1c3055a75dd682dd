export default { test: { include: ['test/windows/*.test.js'], testTimeout: 180_000 } };
