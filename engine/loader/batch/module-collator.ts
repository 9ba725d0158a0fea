import type { Sample } from '../../dataset/sample.js'
import { fromUser, importFunction, isRecord } from '../../dataset/user-module.js'
import { BatchscopeError, messageOf, toBatchscopeError } from '../../errors/errors.js'
import { listOf } from '../../errors/wording.js'
import { copyOf } from '../../runtime/memory.js'
import { ownCopy } from '../../ops/pipeline/given.js'
import { pack, unpack } from '../memory/packing.js'
import type { CollateWork, Report } from '../workers/protocol.js'
import { readRegion } from '../memory/region.js'
import type { Slot } from '../memory/slot.js'

/** The default export of a collator module. It returns the batch's fields; the loader adds `__index__`. */
export type Collator = (samples: Sample[], context: { epoch: number; indices: number[] }) => unknown

export type RunCollator = (work: CollateWork, slot: Slot, report: Report) => Promise<void>

export async function loadCollator(file: string): Promise<RunCollator> {
  const collator = await importFunction<Collator>(file, 'collator')
  return async ({ samples, epoch, indices }, slot, report) => {
    try {
      const unpacked = ownCopy(
        unpack(samples, (offset, length) => readRegion(slot.arena, offset, length)) as Sample[],
      ) as Sample[]
      const batch = fromUser(await collator(unpacked, { epoch, indices: [...indices] }))
      if (!isRecord(batch))
        throw new Error('it did not return a record.\nReturn an object with one entry for each field.')
      report.values.push({ position: 0, field: 0, value: pack(batch, copyOf) })
    } catch (thrown) {
      const message = `The collator ${file} failed on samples ${listOf([...indices].map(String))}: ${messageOf(thrown)}`
      const fault = toBatchscopeError(thrown)
      const error =
        fault.code === 'MACHINE_FAULT'
          ? fault
          : new BatchscopeError('COLLATE_FAILED', message, { stage: 'collate', path: file })
      report.failures.push({ position: 0, error: error.toJSON() })
    }
  }
}
