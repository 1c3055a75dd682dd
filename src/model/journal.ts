// Goes once review has left it.
import type { GuardOrder as Order } from './guard.ts';

export type GuardOrder = Order & { exempt: string[] };
