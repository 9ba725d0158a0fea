import { openReader, type DatasetDescription } from '../../dataset/description.js'
import { rethrowUnlessSampleFault } from '../../errors/errors.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import { usableCores } from '../../runtime/machine/cores.js'
import { sharedArray } from '../../runtime/memory.js'
import { ThreadPool, type WorkOptions } from '../../runtime/task.js'
import { TokenReader } from './token-reader.js'

/** Fewer are not worth loading the tokenizer once more. */
const SAMPLES_A_THREAD = 4096
const MOST_THREADS = 8
const REPORT_EVERY = 256

export interface Counted {
  description: DatasetDescription
  plan: FieldPlan
  seed: number
  indices: Uint32Array
}

/** For each sample, the tokens that are kept, and those that are cut off. One that cannot be loaded has none. */
export type TokenCounts = Record<'lengths' | 'cuts', Uint32Array>

export default async function count(
  { description, plan, seed, indices, lengths, cuts }: Counted & TokenCounts,
  report: (samples: number) => void,
): Promise<void> {
  const [reader, tokens] = await Promise.all([openReader(description), TokenReader.create(plan, seed)])
  for (const [position, index] of indices.entries()) {
    try {
      const { ids, cut } = await tokens.tokensOf(await reader.read(index, tokens.names), index)
      ;[lengths[position], cuts[position]] = [ids.size, cut]
    } catch (error) {
      // It fails or is skipped when its batch comes.
      rethrowUnlessSampleFault(error)
    }
    if ((position + 1) % REPORT_EVERY === 0) report(REPORT_EVERY)
  }
  reader.close?.()
}

/** Runs a field's ops on each of the samples, in threads. */
export async function countTokens(counted: Counted, { signal, onProgress }: WorkOptions): Promise<TokenCounts> {
  const total = counted.indices.length
  const [lengths, cuts] = [sharedArray(Uint32Array, total), sharedArray(Uint32Array, total)]
  const pool = new ThreadPool(Math.max(1, Math.min(MOST_THREADS, usableCores(), Math.floor(total / SAMPLES_A_THREAD))))
  let done = 0
  const tell = (samples: number): void => onProgress?.({ label: 'Counting tokens', done: (done += samples), total })
  const shares = Array.from({ length: pool.size }, (_, thread) => {
    const run = [thread, thread + 1].map((at) => Math.floor((at * total) / pool.size))
    const share = {
      indices: counted.indices.slice(...run),
      lengths: lengths.subarray(...run),
      cuts: cuts.subarray(...run),
    }
    return pool.run(new URL(import.meta.url), { ...counted, ...share }, { signal, onProgress: tell })
  })
  await Promise.all(shares).finally(() => pool.close())
  return { lengths, cuts }
}
