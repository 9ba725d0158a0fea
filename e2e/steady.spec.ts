import path from 'node:path'
import type * as Large from '../bench/large-dataset.js'
import { soak } from '../bench/soak.js'
import { projectRoot, slowTests } from '../engine/testing/environment.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder } from './support/datasets.js'

const app = sharedApp(() => ({ path: photoFolder() }))

// Memory and stalls are figures of the benchmark's long form: a test may not depend on the machine's speed.
test('edits and dataset switches under load show no stale batch, and leak no thread or file', async () => {
  test.skip(process.platform !== 'linux' || !slowTests)
  await app.ready()
  const datasets = [photoFolder(), photoFolder()].map((folder) => ({ path: folder, length: 12 }))
  const { readings, stale } = await soak(app, { datasets, switches: 6, changesPerSwitch: 4, minutes: 0 })
  expect(stale).toEqual([])
  // Thread pools and files in use come and go, so only a count that stays above all the early ones is a leak.
  for (const kind of ['threads', 'files'] as const) {
    const [early, late] = [readings.slice(0, 3), readings.slice(3)].map((half) => half.map((reading) => reading[kind]))
    expect(Math.min(...late), `${kind}: ${[...early, ...late].join()}`).toBeLessThanOrEqual(Math.max(...early) + 1)
  }
})

test('a shared-memory dataset works past 2 GiB', async () => {
  const { intact } = await app.electron.evaluate(
    (_electron, file) => {
      const { largeDataset, loadLargeEpoch } = process.getBuiltinModule('node:module').createRequire(file)(
        file,
      ) as typeof Large
      return loadLargeEpoch(largeDataset(2.25), 2)
    },
    path.join(projectRoot, 'dist/bench/large-dataset.js'),
  )
  expect(intact).toBe(2304)
})
