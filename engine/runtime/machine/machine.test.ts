import { afterEach, describe, expect, it, vi } from 'vitest'
import { scratchFolder } from '../../testing/environment.js'
import { machineMemory, memoryLimit } from '../memory.js'
import { readCgroupLimits } from './cgroups.js'
import { localRank, ranksOnMachine } from './local-ranks.js'

afterEach(() => vi.unstubAllEnvs())

describe('cgroup limits', () => {
  const V2 = '30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n'
  const v1 = (controller: string, root = '/') =>
    `31 24 0:27 ${root} /sys/fs/cgroup/${controller} rw shared:5 - cgroup cgroup rw,${controller}\n`

  it("takes the tightest of a v2 group's ancestors", () => {
    const root = scratchFolder({
      'proc/self/cgroup': '0::/slurm/job_7/step_0/task_1\n',
      'proc/self/mountinfo': V2,
      'sys/fs/cgroup/slurm/memory.max': '9000\n',
      'sys/fs/cgroup/slurm/job_7/memory.max': '4000\n',
      'sys/fs/cgroup/slurm/job_7/cpu.max': '250000 100000\n',
      'sys/fs/cgroup/slurm/job_7/step_0/task_1/memory.max': 'max\n',
      'sys/fs/cgroup/slurm/job_7/step_0/task_1/cpu.max': 'max 100000\n',
      'sys/fs/cgroup/slurm/job_8/memory.max': '1000\n',
    })
    expect(readCgroupLimits(root)).toEqual({ memoryBytes: 4000, cores: 3 })
  })

  it('reads v1 controllers that are mounted beside an empty v2', () => {
    const root = scratchFolder({
      'proc/self/cgroup': '5:cpu,cpuacct:/other\n4:memory:/slurm/job_7/step_0\n0::/\n',
      'proc/self/mountinfo': v1('memory') + v1('cpu,cpuacct') + V2,
      'sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes': '5000\n',
      'sys/fs/cgroup/memory/slurm/job_7/step_0/memory.limit_in_bytes': '9223372036854771712\n',
      'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us': '-1\n',
      'sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us': '100000\n',
      'sys/fs/cgroup/cpu,cpuacct/other/cpu.cfs_quota_us': '200000\n',
      'sys/fs/cgroup/cpu,cpuacct/other/cpu.cfs_period_us': '100000\n',
    })
    expect(readCgroupLimits(root)).toEqual({ memoryBytes: 5000, cores: 2 })
  })

  it('finds the group in a container that mounts only its own part of the tree', () => {
    const root = scratchFolder({
      'proc/self/cgroup': '4:memory:/docker/abc/inner\n',
      'proc/self/mountinfo': v1('memory', '/docker/abc'),
      'sys/fs/cgroup/memory/memory.limit_in_bytes': '7000\n',
      'sys/fs/cgroup/memory/inner/memory.limit_in_bytes': '6000\n',
    })
    expect(readCgroupLimits(root).memoryBytes).toBe(6000)
  })

  it('has none on a system without cgroups', () => {
    expect(readCgroupLimits(scratchFolder())).toEqual({ memoryBytes: Infinity, cores: Infinity })
  })
})

it.for([
  ['no launcher', {}, 1, undefined],
  ['torchrun', { WORLD_SIZE: '16', LOCAL_WORLD_SIZE: '4', LOCAL_RANK: '3' }, 4, 3],
  ['Lightning', { WORLD_SIZE: '2', LOCAL_RANK: '1' }, 2, 1],
  ['Lightning on many machines', { WORLD_SIZE: '256', LOCAL_RANK: '0' }, 8, 0],
  ['Open MPI', { OMPI_COMM_WORLD_LOCAL_SIZE: '6', OMPI_COMM_WORLD_LOCAL_RANK: '5' }, 6, 5],
  ['srun', { SLURM_STEP_TASKS_PER_NODE: '4(x2),3', SLURM_NODEID: '1', SLURM_LOCALID: '2' }, 4, 2],
  ['the last node of srun', { SLURM_STEP_TASKS_PER_NODE: '4(x2),3', SLURM_NODEID: '2', SLURM_LOCALID: '0' }, 3, 0],
  ['one task a node', { SLURM_TASKS_PER_NODE: '1(x4)', SLURM_NTASKS: '4', SLURM_NNODES: '4' }, 1, undefined],
  [
    'torchrun under srun',
    { SLURM_TASKS_PER_NODE: '1', SLURM_LOCALID: '0', LOCAL_WORLD_SIZE: '8', LOCAL_RANK: '7' },
    8,
    7,
  ],
  ['nonsense', { LOCAL_WORLD_SIZE: '0', WORLD_SIZE: 'many', LOCAL_RANK: '' }, 1, undefined],
] as const)('counts the ranks on the machine under %s', ([, env, ranks, rank]) => {
  expect([ranksOnMachine(env), localRank(env)]).toEqual([ranks, rank])
})

it('divides the memory among the ranks', () => {
  vi.stubEnv('BATCHSCOPE_MEMORY_LIMIT', '400000000')
  vi.stubEnv('LOCAL_WORLD_SIZE', '4')
  expect([machineMemory(), memoryLimit()]).toEqual([4e8, 1e8])
})
