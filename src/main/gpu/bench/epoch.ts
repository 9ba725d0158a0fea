import { createHash } from 'node:crypto'
import type { Measurement } from '../../../../engine/bench/row.js'
import type { Probe } from '../../../../engine/bench/rows/webgpu.js'
import { parseConfig } from '../../../../engine/config/parse.js'
import type { Tensor } from '../../../../engine/tensor/tensor.js'
import { openHiddenWindow } from '../window.js'

const TRANSFORMS = [
  { op: 'randomResizedCrop', size: 224 },
  { op: 'randomHorizontalFlip' },
  { op: 'normalize', mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] },
]

/** Times the start of an epoch, after one other batch has warmed the workers and the device. */
export async function measureEpoch({ device, photos, batches }: Probe & { what: 'epoch' }): Promise<Measurement> {
  const config = parseConfig({
    version: 1,
    dataset: { path: photos },
    transforms: { image: TRANSFORMS },
    sampler: { kind: 'shuffle' },
    collate: { device },
    batchSize: 64,
  })
  const { openCore } = await import('../../../../engine/loader/open.js')
  const core = await openCore(config, { openDevice: openHiddenWindow })
  try {
    const warmUp = await core.peek(1, 0)
    warmUp.release()
    const digest = createHash('sha256')
    let images = 0
    const started = performance.now()
    for await (const batch of core.lend()) {
      digest.update((batch.values.image as Tensor).row(batch.size - 1).bytes)
      images += batch.size
      batch.release()
      if (batch.number + 1 === batches) break
    }
    const seconds = (performance.now() - started) / 1000
    return { value: images / seconds, work: `${images} images, digest ${digest.digest('hex').slice(0, 12)}` }
  } finally {
    await core.close()
  }
}
