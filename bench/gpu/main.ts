// The Electron side of the benchmark's `webgpu` row, which starts it and asks for each measurement.
import { app } from 'electron'
import type { Probe, ProbeReply } from '../rows/webgpu.js'
import type { Measurement } from '../row.js'
import type { AdapterSummary } from '../../engine/collate/device.js'
import { messageOf } from '../../engine/errors/errors.js'
import { openHiddenWindow, prepareWebGpu } from '../../src/main/gpu/window.js'
import { measureEpoch } from './epoch.js'
import { measureIpc, measureRing, openEchoWindow } from './transfer.js'

const RING_BYTES = 2 ** 27

prepareWebGpu()
const echoWindow = app.whenReady().then(openEchoWindow)

async function take(probe: Probe): Promise<AdapterSummary | Measurement> {
  const window = await echoWindow
  if (probe.what === 'epoch') return measureEpoch(probe)
  if (probe.what === 'ipc') return measureIpc(window, probe.batches)
  const collator = await openHiddenWindow(RING_BYTES)
  try {
    return probe.what === 'adapter' ? collator.metrics().adapter : await measureRing(collator, probe.batches)
  } finally {
    await collator.close()
  }
}

const reply = (message: ProbeReply): void => void process.send?.(message)
process.on('message', (probe) => {
  take(probe as Probe).then(
    (result) => reply({ result }),
    (error: unknown) => reply({ error: messageOf(error) }),
  )
})
process.on('disconnect', () => app.quit())
