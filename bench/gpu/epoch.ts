import { createHash } from 'node:crypto'
import type { Measurement } from '../row.js'
import type { Probe } from '../rows/webgpu.js'
import { parseConfig } from '../../engine/config/parse.js'
import type { Tensor } from '../../engine/tensor/tensor.js'
import { openHiddenWindow } from '../../src/main/gpu/window.js'

const TRANSFORMS = [
  { op: 'randomResizedCrop', size: 224 },
  { op: 'randomHorizontalFlip' },
  { op: 'normalize', mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] },
]

/** Times a short epoch, after a few other samples have warmed the workers and the device. */
export async function measureEpoch({ device, photos, samples }: Probe & { what: 'epoch' }): Promise<Measurement> {
  const config = parseConfig({
    version: 1,
    dataset: { path: photos },
    transforms: { image: TRANSFORMS },
    sampler: { kind: 'classBalanced', numSamples: samples },
    collate: { device },
    batchSize: 32,
  })
  const { openBatchLoader } = await import('../../engine/loader/open.js')
  const loader = await openBatchLoader(config, { openDevice: openHiddenWindow })
  try {
    const warmUp = await loader.peek(1, [0, 0, 0, 0])
    warmUp.release()
    const digest = createHash('sha256')
    let images = 0
    const started = performance.now()
    for await (const batch of loader.lend()) {
      digest.update((batch.values.image as Tensor).row(batch.size - 1).bytes)
      images += batch.size
      batch.release()
    }
    const seconds = (performance.now() - started) / 1000
    return { value: images / seconds, work: `${images} images, digest ${digest.digest('hex').slice(0, 12)}` }
  } finally {
    await loader.close()
  }
}
