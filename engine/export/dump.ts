import { mkdir, readdir } from 'node:fs/promises'
import path from 'node:path'
import type { Config } from '../config/schema.js'
import { listOf } from '../errors/wording.js'
import { openSource } from '../formats/open.js'
import { openBatchLoader, type OpenOptions } from '../loader/open.js'
import { writeAtomically } from '../runtime/write-file.js'
import { ranksFrom } from '../sampling/ranks.js'
import { refuseInsideDataset } from './dataset-guard.js'
import { encodeNpz } from './npz.js'

export interface DumpOptions extends OpenOptions {
  epoch: number
  batches?: number
  onWarning: (message: string) => void
}

/** Writes an epoch's batches as `000000.npz` and onwards, and returns how many. */
export async function dumpBatches(config: Config, folder: string, options: DumpOptions): Promise<number> {
  const { epoch, batches = Infinity, onWarning, onProgress } = options
  const ranks = ranksFrom(options)
  const source = await openSource(config.dataset, options)
  await refuseInsideDataset(folder, config.dataset.path, source.root)
  const jsonFields = Object.values(source.splits).flatMap(({ fields }) =>
    fields.filter(({ kind }) => kind === 'json').map(({ name }) => name),
  )
  const loader = await openBatchLoader(config, { ...options, ...ranks, source })
  const total = Math.min(batches, loader.length)
  try {
    loader.warnings.forEach((warning) => onWarning(warning))
    await mkdir(folder, { recursive: true })
    loader.setEpoch(epoch)
    for await (const batch of total > 0 ? loader.lend() : []) {
      for (const { message } of batch.skipped) onWarning(`Skipped. ${message.split('\n')[0]}`)
      await writeAtomically(
        path.join(folder, `${String(batch.number).padStart(6, '0')}.npz`),
        encodeNpz(batch.values, jsonFields),
      )
      batch.release()
      onProgress?.({ label: 'Writing batches', done: batch.number + 1, total })
      if (batch.number + 1 === total) break
    }
  } finally {
    await loader.close()
  }
  const older = (await readdir(folder)).filter((name) => /^\d{6}\.npz$/.test(name) && parseInt(name) >= total)
  if (older.length > 0) onWarning(`${folder} also holds batches from an earlier dump: ${listOf(older)}.`)
  return total
}
