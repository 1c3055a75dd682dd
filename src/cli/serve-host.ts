// The entry of the process that `flipmut serve` starts.
import { host } from '../commands/serve/host.ts';
import { exitWith, guarded } from './guarded.ts';

// On Windows a real signal would end the process at once.
const interrupt = (): void => void process.emit('SIGTERM', 'SIGTERM');
await exitWith(await guarded((signal) => host(signal, interrupt).then(() => 0)));
