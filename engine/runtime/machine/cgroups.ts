import { readFileSync } from 'node:fs'
import path from 'node:path'
import { rethrowUnlessSampleFault } from '../../errors/errors.js'

/** Infinity where there is none. */
export interface CgroupLimits {
  memoryBytes: number
  cores: number
}

/** Empty where the system has no such file, or hides it. */
export function readSystemFile(file: string): string {
  try {
    return readFileSync(file, 'utf8')
  } catch (error) {
    rethrowUnlessSampleFault(error)
    return ''
  }
}

/** The folders of this process's groups and of all their ancestors, under v2 and under v1's `controller`. */
function groupFolders(root: string, controller: string): string[] {
  const groups = [...readSystemFile(`${root}/proc/self/cgroup`).matchAll(/^\d+:([^:]*):(.*)$/gm)]
  const mounts = readSystemFile(`${root}/proc/self/mountinfo`).matchAll(
    /^(?:\S+ ){3}(\S+) (\S+) .* - (cgroup2?) \S+ (\S+)$/gm,
  )
  return [...mounts].flatMap(([, mountedGroup, mountPoint, type, options]) => {
    const wanted = type === 'cgroup2' ? '' : controller
    if (wanted && !options.split(',').includes(wanted)) return []
    const [, , group = '/'] = groups.find(([, controllers]) => controllers.split(',').includes(wanted)) ?? []
    // A container may mount only its own part of the tree.
    const steps = path.posix.relative(mountedGroup, group).split('/')
    const inside = steps[0] === '..' ? [] : steps
    return ['', ...inside].map((_, depth) => path.join(root, mountPoint, ...inside.slice(0, depth)))
  })
}

/** "max", −1 and a missing file all mean no limit. */
function least(limits: number[]): number {
  return Math.min(...limits.filter((limit) => limit > 0))
}

/** The tightest limits of any group around this process. SLURM and Kubernetes set theirs above the process's own. */
export function readCgroupLimits(root = ''): CgroupLimits {
  const numbersIn = (folder: string, names: string[]): number[] =>
    names.flatMap((name) => readSystemFile(path.join(folder, name)).split(' ').map(Number))
  const memory = groupFolders(root, 'memory').flatMap((folder) =>
    numbersIn(folder, ['memory.max', 'memory.high', 'memory.limit_in_bytes']),
  )
  const cores = groupFolders(root, 'cpu')
    .flatMap((folder) => [numbersIn(folder, ['cpu.max']), numbersIn(folder, ['cpu.cfs_quota_us', 'cpu.cfs_period_us'])])
    .map(([quota, period]) => Math.ceil(quota / period))
  return { memoryBytes: least(memory), cores: least(cores) }
}

let limits: CgroupLimits | undefined

export function cgroupLimits(): CgroupLimits {
  return (limits ??= readCgroupLimits())
}
