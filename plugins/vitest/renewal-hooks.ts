// Node's resolve hook by which a package is evaluated again: its files get a URL that is new.
// On Node 20 this runs on another thread, and hears of each renewal through a specifier.
import type { ResolveFnOutput, ResolveHookContext } from 'node:module';
import path from 'node:path';
import { packageOf, staysLoaded } from '../../src/model/packages.ts';

export const RENEW = 'flipmut-renew:';

type Resolved = ResolveFnOutput | Promise<ResolveFnOutput>;

let renewals = 0;
/** After which renewal each package was loaded. */
let versions = new Map<string, number>();

function versioned(resolved: ResolveFnOutput): ResolveFnOutput {
  const name = resolved.url.startsWith('file:') && packageOf(resolved.url);
  if (!name || staysLoaded(name)) return resolved;
  if (!versions.has(name)) versions.set(name, renewals);
  if (versions.get(name) === 0) return resolved;
  const url = new URL(resolved.url);
  url.searchParams.set('flipmut', String(versions.get(name)));
  return { ...resolved, url: url.href };
}

export function resolve(
  specifier: string,
  context: ResolveHookContext,
  next: (specifier: string, context: ResolveHookContext) => Resolved,
): Resolved {
  if (specifier.startsWith(RENEW)) {
    const [count, kept] = JSON.parse(specifier.slice(RENEW.length)) as [number, string[]];
    renewals = count;
    versions = new Map(kept.map((name) => [name, versions.get(name) ?? 0]));
    return { url: 'node:path', shortCircuit: true };
  }
  const resolved = next(specifier, context);
  // Vitest imports for the project by path, and for itself by name.
  const isByPath = specifier.startsWith('file:') || path.isAbsolute(specifier);
  const isForRunner = !isByPath && staysLoaded(packageOf(context.parentURL ?? '') ?? '');
  if (isForRunner || ![...context.conditions].includes('import')) return resolved;
  return 'then' in resolved ? resolved.then(versioned) : versioned(resolved);
}
