import { availableParallelism } from 'node:os'
import { cgroupLimits } from './cgroups.js'
import { ranksOnMachine } from './local-ranks.js'

/** The cores that this process may use. Node 20 does not count a container's CPU quota. */
export function usableCores(): number {
  return Math.min(availableParallelism(), cgroupLimits().cores)
}

/** This rank's share of them. SLURM may have bound it to its share already, and tells how many all its ranks have. */
export function coresOfRank(env = process.env, usable = usableCores()): number {
  return Math.min(usable, (Number(env.SLURM_CPUS_ON_NODE) || usable) / ranksOnMachine(env))
}
