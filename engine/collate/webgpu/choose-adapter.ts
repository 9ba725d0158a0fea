import { BatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { summariseAdapter } from './serve.js'

/**
 * The name of the GPU that a rank should take, or undefined where the machine has at most one. `listing` is the
 * error in which Dawn names its adapters. Dawn can be asked only for the first whose name contains some text.
 */
export function adapterForRank(listing: string, rank: number): string | undefined {
  const adapters = [...listing.matchAll(/backend: '(.*?)', name: '(.*)'/g)]
  const names = adapters
    .filter(([, backend]) => backend === adapters[0][1])
    .map(([, , name]) => name)
    .filter(
      (description) =>
        !summariseAdapter({ vendor: '', architecture: '', description, isFallbackAdapter: false }).software,
    )
  if (names.length <= 1) return undefined
  if (names.every((name, at) => names.findIndex((other) => other.includes(name)) === at))
    return names[rank % names.length]
  throw new BatchscopeError(
    'GPU_UNAVAILABLE',
    `Every rank on this machine would collate on the same GPU, because WebGPU cannot tell these apart: ${listOf(names)}.\n` +
      'Set collate.device to "cpu", or let each rank see only its own GPU.',
  )
}
