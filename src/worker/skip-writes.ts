// For the project's code that runs before any test: its config, and the other steps of its script.
import { repositoryOf } from '../copy/repository.ts';
import { isInScratch } from '../copy/scratch.ts';
import { isToolCache, isWithin } from '../model/paths.ts';
import { installFileGuard } from './file-guard.ts';

/** Vite writes a bundle of the config beside it under a new name, and removes it at once. */
export const isConfigBundle = (file: string): boolean => file.includes('.timestamp-');

/** Leaves out this process's writes to the user's repository, as far as `shouldSkip` says so. */
export function skipWrites(root: string, shouldSkip: (file: string) => boolean): void {
  const repository = repositoryOf(root);
  const isUsers = (file: string): boolean =>
    isWithin(repository, file) && !isToolCache(file) && !isConfigBundle(file) && !isInScratch(file);
  installFileGuard((file) => !(isUsers(file) && shouldSkip(file)), { skips: true });
}
