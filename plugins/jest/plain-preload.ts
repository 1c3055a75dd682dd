// Preloaded into the processes of Jest's plain command.
import { ignoreTypeErrors } from './ts-jest.ts';

ignoreTypeErrors();
