// Our side of the benchmark, through the public API, answering as pytorch_peer.py does.
import { createInterface } from 'node:readline'
import { openLoader, type Config, type Tensor } from '../engine/index.js'
import type { Ranks } from '../engine/sampling/ranks.js'
import type { EpochReport } from './peer-process.js'

const WARM_UP_MS = 1500

const [config, buffers, ranks] = process.argv.slice(2)
const openingAt = performance.now()
const loader = await openLoader(JSON.parse(config) as Config, {
  ...(JSON.parse(ranks) as Partial<Ranks>),
  reuseBuffers: buffers === 'reuse',
})
const openingSeconds = (performance.now() - openingAt) / 1000

/** Mixing keeps a batch's sum of class numbers. */
function sumOf({ dtype, shape, bytes, size }: Tensor): number {
  const { buffer, byteOffset } = bytes
  if (dtype === 'float32')
    return Math.round(
      new Float32Array(buffer, byteOffset, size).reduce((sum, share, at) => sum + share * (at % shape[1]), 0),
    )
  // Summed as 32-bit words, since a BigInt for each label would be a cost that the peer's native sum does not have.
  let sum = 0
  for (const word of new Uint32Array(buffer, byteOffset, 2 * size)) sum += word
  return sum
}

async function loadEpoch(onlyFirst = false): Promise<EpochReport> {
  const report: EpochReport = { seconds: 0, samples: 0, labelSum: 0, form: '' }
  const started = performance.now()
  const batches = loader[Symbol.asyncIterator]()
  for (let next = await batches.next(); !next.done; next = await batches.next()) {
    const batch = next.value
    const image = (batch.image ?? batch.jpg ?? batch.audio ?? batch.input_ids) as Tensor
    const labels = (batch.label ?? batch.cls ?? batch.labels__lengths ?? batch.input_ids__lengths) as Tensor
    report.samples += labels.shape[0]
    report.labelSum += sumOf(labels)
    report.form = `${image.dtype} ${image.shape.slice(1).join('x')}`
    if (onlyFirst) break
  }
  return { ...report, seconds: (performance.now() - started) / 1000 }
}

for await (const request of createInterface({ input: process.stdin })) {
  // The timed epoch follows with no pause, in which the loader could build batches off the clock.
  const warmUntil = performance.now() + WARM_UP_MS
  for (let epoch = 0; request === 'warmed' && (epoch < 2 || performance.now() < warmUntil); epoch++) await loadEpoch()
  const report = await loadEpoch(request === 'first')
  if (request === 'opened') report.seconds += openingSeconds
  console.log(JSON.stringify(report))
}
await loader.close()
