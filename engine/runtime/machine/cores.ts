import { availableParallelism } from 'node:os'
import { cgroupLimits } from './cgroups.js'

/** The cores that this process may use. Node 20 does not count a container's CPU quota. */
export function usableCores(): number {
  return Math.min(availableParallelism(), cgroupLimits().cores)
}
