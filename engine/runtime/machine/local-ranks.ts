/** Of torchrun and Accelerate, Open MPI, MPICH and Intel MPI, and MVAPICH. */
const SIZE_VARIABLES = [
  'LOCAL_WORLD_SIZE',
  'OMPI_COMM_WORLD_LOCAL_SIZE',
  'MPI_LOCALNRANKS',
  'MV2_COMM_WORLD_LOCAL_SIZE',
]
const RANK_VARIABLES = ['LOCAL_RANK', 'OMPI_COMM_WORLD_LOCAL_RANK', 'MPI_LOCALRANKID', 'MV2_COMM_WORLD_LOCAL_RANK']
/** Assumed of a launcher that tells only the world size, as Lightning's does: the GPUs of a full server. */
const MOST_ASSUMED_RANKS = 8

function firstNumber(values: (string | undefined)[]): number | undefined {
  const found = values.find((value) => /^\d+$/.test(value ?? ''))
  return found === undefined ? undefined : Number(found)
}

/** "4(x2),3" is four tasks on each of two nodes, and three on the last. */
function slurmTasks(env: NodeJS.ProcessEnv): number {
  const list = env.SLURM_STEP_TASKS_PER_NODE ?? env.SLURM_TASKS_PER_NODE ?? env.SLURM_NTASKS_PER_NODE
  let node = Number(env.SLURM_NODEID ?? 0)
  for (const [, tasks, nodes = 1] of (list ?? '').matchAll(/(\d+)(?:\(x(\d+)\))?/g)) {
    if ((node -= Number(nodes)) < 0) return Number(tasks)
  }
  return 1
}

/** This rank's number among those on its machine. Undefined outside any launcher. */
export function localRank(env = process.env): number | undefined {
  return firstNumber([...RANK_VARIABLES.map((name) => env[name]), env.SLURM_LOCALID])
}

/** How many ranks share this machine's memory. */
export function ranksOnMachine(env = process.env): number {
  const told = firstNumber(SIZE_VARIABLES.map((name) => env[name]))
  if (told) return told
  const tasks = slurmTasks(env)
  if (tasks > 1) return tasks
  const nodes = firstNumber([env.SLURM_NNODES]) || 1
  const world = firstNumber([env.WORLD_SIZE, env.SLURM_NTASKS]) || 1
  return Math.max(Math.min(Math.ceil(world / nodes), MOST_ASSUMED_RANKS), (localRank(env) ?? 0) + 1)
}
