import type { Filter } from './filter.ts';

export const equivalent: Filter = () => ({
  noise: 'equivalent',
  reasonToIgnore: (candidate) => (candidate.equivalent ? 'It provably changes nothing' : undefined),
});
