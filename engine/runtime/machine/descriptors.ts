import { readFileSync } from 'node:fs'

let limit: number | undefined

/** How many descriptors the process may hold. Undefined where the system does not say. */
export function descriptorLimit(): number | undefined {
  try {
    limit ??= Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1])
  } catch {
    limit = NaN
  }
  return limit || undefined
}
