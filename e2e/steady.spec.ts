import { writeFileSync } from 'node:fs'
import path from 'node:path'
import type * as Large from '../bench/large-dataset.js'
import { soak } from '../bench/soak.js'
import { projectRoot, scratchFolder } from '../engine/testing/environment.js'
import { WAITS_10_MS } from '../engine/tune/testing/workloads.js'
import { expect, sharedApp, test } from './support/app.js'
import { photoFolder } from './support/datasets.js'

const app = sharedApp(() => ({ path: photoFolder() }))

// Memory and stalls are figures of the benchmark's long form: a test may not depend on the machine's speed.
test('edits and dataset switches under load show no stale batch, and leak no thread or file', async () => {
  test.skip(process.platform !== 'linux')
  test.setTimeout(600_000)
  await app.ready()
  // An op that sleeps keeps every worker in the middle of a batch, with hardly any CPU.
  const folder = scratchFolder({ 'op.mjs': `export default ${WAITS_10_MS}` })
  const image = [
    { op: 'randomResizedCrop', size: 16 },
    { op: 'module', path: 'op.mjs' },
  ]
  const datasets = ['first.json', 'second.json'].map((name) => {
    const config = { version: 1, dataset: { path: photoFolder() }, sampler: { kind: 'shuffle' }, transforms: { image } }
    writeFileSync(path.join(folder, name), JSON.stringify(config))
    return { path: path.join(folder, name), length: 12 }
  })
  await app.answerDialogs(0)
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
