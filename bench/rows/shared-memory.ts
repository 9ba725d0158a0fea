import { fileURLToPath } from 'node:url'
import { median } from '../../engine/tune/measure/median.js'
import { withApp } from '../app.js'
import type * as Large from '../large-dataset.js'
import type { BenchRow } from '../row.js'
import { withSpread } from '../statistics.js'

const TARGET_MB = 40

const sharedMemory: BenchRow = async (context) => {
  const file = fileURLToPath(new URL('../large-dataset.js', import.meta.url))
  const request = { file, gibibytes: context.quick ? 0.25 : 3, rounds: context.quick ? 1 : 5 }
  const perWorker = await withApp(context, context.photos(), ({ electron }) =>
    electron.evaluate(async (_electron, { file, gibibytes, rounds }) => {
      const { largeDataset, loadLargeEpoch } = process.getBuiltinModule('node:module').createRequire(file)(
        file,
      ) as typeof Large
      const dataset = largeDataset(gibibytes)
      const peak = async (workers: number): Promise<number> => {
        const { intact, peakResidentBytes } = await loadLargeEpoch(dataset, workers)
        if (intact !== dataset.length) throw new Error(`Only ${intact} samples arrived intact.`)
        // Leaves time for the closed loader's memory to be collected.
        await new Promise((resolve) => setTimeout(resolve, 500))
        return peakResidentBytes
      }
      const added: number[] = []
      for (let round = 0; round < rounds; round++) {
        const one = await peak(1)
        added.push(((await peak(8)) - one) / 7 / 1e6)
      }
      return added
    }, request),
  )
  context.report(
    `A ${request.gibibytes} GiB shared-memory dataset in the app: memory for each worker from 1 to 8`,
    `${withSpread(perWorker, ' MB')}, target ${TARGET_MB} MB ${median(perWorker) <= TARGET_MB ? 'met' : 'MISSED'}`,
  )
}

export default sharedMemory
