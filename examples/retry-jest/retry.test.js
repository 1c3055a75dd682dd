// No test counts the attempts, so one too many goes unnoticed.
const { retry } = require('./retry');

test('tries again after a failure', async () => {
  const task = jest.fn().mockRejectedValueOnce(new Error('busy')).mockResolvedValue('done');
  await expect(retry(task, 3)).resolves.toBe('done');
});

test('gives up in the end', async () => {
  await expect(retry(() => Promise.reject(new Error('down')), 3)).rejects.toThrow('down');
});
