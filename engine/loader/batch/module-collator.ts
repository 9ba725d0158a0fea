import type { Sample } from '../../dataset/sample.js'
import { fromUser, importFunction, isRecord } from '../../dataset/user-module.js'
import { BatchscopeError, messageOf, toBatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { ownCopy } from '../../ops/pipeline/given.js'

/** The default export of a collator module. It returns the batch's fields; the loader adds `__index__`. */
export type Collator = (samples: Sample[], context: { epoch: number; indices: number[] }) => unknown

export type RunCollator = (samples: Sample[], epoch: number, indices: Uint32Array) => Promise<Sample>

export async function loadCollator(file: string): Promise<RunCollator> {
  const collator = await importFunction<Collator>(file, 'collator')
  return async (samples, epoch, indices) => {
    try {
      const batch = fromUser(await collator(ownCopy(samples) as Sample[], { epoch, indices: [...indices] }))
      if (isRecord(batch)) return batch
      throw new Error('it did not return a record.\nReturn an object with one entry for each field.')
    } catch (thrown) {
      const fault = toBatchscopeError(thrown)
      if (fault.code === 'MACHINE_FAULT') throw fault
      const message = `The collator ${file} failed on samples ${listOf([...indices].map(String))}: ${messageOf(thrown)}`
      throw new BatchscopeError('COLLATE_FAILED', message, { stage: 'collate', path: file })
    }
  }
}
