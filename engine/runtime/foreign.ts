import { createRequire } from 'node:module'
import type * as Koffi from 'koffi'
import { guardNative } from './thread-gate.js'

/**
 * C functions that only make things faster, bound by their first use. Undefined on other `systems`, or where they
 * cannot be loaded: the caller must have another way to the same result. Call them inside `guardNative`.
 */
export function optionalFunctions<Functions>(
  bind: (koffi: typeof Koffi) => Functions | undefined,
  systems: NodeJS.Platform[] = ['linux'],
): () => Functions | undefined {
  let tried = !systems.includes(process.platform)
  let bound: Functions | undefined
  return () => {
    if (tried) return bound
    tried = true
    try {
      bound = guardNative(() => bind(createRequire(import.meta.url)('koffi') as typeof Koffi))
    } catch {
      // koffi is an optional dependency.
    }
    return bound
  }
}
