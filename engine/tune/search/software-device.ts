import type { BatchLoader } from '../../loader/types.js'
import { Stretch, takeSnapshot } from '../measure/stretch.js'
import type { Summary } from '../measure/types.js'

/**
 * A software adapter can take many seconds over one batch, and it cannot win anyway. So it gets ever larger parts of
 * a batch, and the first part that fills the window is scaled up. Undefined if it is quick enough for a real trial.
 */
export async function timePartOfBatch(loader: BatchLoader, windowMs: number): Promise<Summary | undefined> {
  const { batchSize } = loader.settings
  const { indices } = await loader.plan(0)
  const timeFirst = async (count: number): Promise<Summary> => {
    const stretch = new Stretch(takeSnapshot(loader))
    const batch = await loader.peek(0, [...indices.subarray(0, count)])
    batch.release()
    stretch.add(batch)
    return stretch.summarise(takeSnapshot(loader))
  }
  // The first call compiles the shaders.
  await timeFirst(1)
  for (let count = 1; count < 2 * batchSize; count *= 2) {
    const summary = await timeFirst(Math.min(count, batchSize))
    const { device, samples, seconds } = summary
    if (!device || 1000 * seconds < windowMs / 2) continue
    const scale = batchSize / samples
    const [uploadMs, computeMs, readbackMs] = [device.uploadMs, device.computeMs, device.readbackMs].map(
      (ms) => ms * scale,
    )
    return { ...summary, device: { ...device, uploadMs, computeMs, readbackMs } }
  }
  return undefined
}
