import { BatchscopeError } from '../errors/errors.js'

export interface Ranks {
  rank: number
  worldSize: number
}

type Variables = Record<string, string | undefined>

/** SLURM numbers its own steps, such as an interactive shell, from here. */
const SLURM_OWN_STEPS = 0xfffffff0

function wholeVariable(variables: Variables, name: string): number | undefined {
  const text = variables[name]?.trim()
  // Many scripts set LOCAL_RANK to -1 to say that they run alone.
  if (!text || text === '-1') return undefined
  if (/^\d+$/.test(text)) return Number(text)
  throw new BatchscopeError('USAGE', `${name} is "${text}".\nSet it to a whole number, or unset it.`)
}

/** A batch script and an interactive shell see the job's task count too, though each is one process. */
function slurmRanks(variables: Variables): Partial<Ranks> {
  const read = (name: string): number | undefined => wholeVariable(variables, `SLURM_${name}`)
  const [rank, step, stepTasks] = [read('PROCID'), read('STEP_ID'), read('STEP_NUM_TASKS')]
  const isScript = rank === 0 && Boolean(variables.SLURM_JOB_ID) && (step ?? stepTasks) === undefined
  const isShell = Boolean(variables.SLURM_PTY_PORT) || (step ?? 0) >= SLURM_OWN_STEPS
  return rank === undefined || isScript || isShell ? {} : { rank, worldSize: stepTasks ?? read('NTASKS') }
}

/** What the launcher says, of a world whose size may be known already. */
function launcherRanks(variables: Variables, givenSize?: number): Partial<Ranks> {
  const read = (name: string): number | undefined => wholeVariable(variables, name)
  const worldSize = givenSize ?? read('WORLD_SIZE')
  const rank = read('RANK')
  if (rank !== undefined && worldSize !== undefined) return { rank, worldSize }
  // MPI comes before SLURM, whose srun starts one MPI daemon on each machine.
  const launcher = [
    { rank: read('OMPI_COMM_WORLD_RANK'), worldSize: read('OMPI_COMM_WORLD_SIZE') },
    { rank: read('PMI_RANK'), worldSize: read('PMI_SIZE') },
    slurmRanks(variables),
  ].find((each) => (each.worldSize ?? 1) > 1 && each.worldSize === (worldSize ?? each.worldSize))
  if (launcher) return launcher
  // Lightning sets only the rank on the machine, and the machine's number.
  const node = read('NODE_RANK') ?? read('GROUP_RANK') ?? 0
  const [local, perNode] = [read('LOCAL_RANK'), node === 0 ? 0 : read('LOCAL_WORLD_SIZE')]
  const counted = local === undefined || perNode === undefined ? undefined : node * perNode + local
  return { rank: rank ?? counted, worldSize }
}

/** This process's share: as given, or else as its launcher's variables say. */
export function ranksFrom(given: Partial<Ranks>, variables: Variables = process.env): Ranks {
  const isSettled = given.worldSize === 1 || (given.worldSize !== undefined && given.rank !== undefined)
  const launcher = isSettled ? {} : launcherRanks(variables, given.worldSize)
  const worldSize = given.worldSize ?? launcher.worldSize
  const rank = given.rank ?? (worldSize === 1 ? 0 : launcher.rank)
  if (worldSize === undefined ? !rank : worldSize <= 1 || rank !== undefined) {
    return { rank: rank ?? 0, worldSize: worldSize ?? 1 }
  }
  throw new BatchscopeError(
    'USAGE',
    worldSize === undefined
      ? `This is rank ${rank}, and nothing gives the world size.\nSet WORLD_SIZE, or pass "worldSize" (--world-size).`
      : `The world size is ${worldSize} and RANK is not set, so every process would load the same share.\n` +
          'Set RANK, or pass "rank" (--rank).',
  )
}
