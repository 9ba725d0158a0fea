import type { Stage } from '../../errors/errors.js'
import { figure } from '../../errors/wording.js'
import { deviceMs } from './stretch.js'
import type { DeviceTimes } from './types.js'

export const STAGE_NAMES: Record<Stage, string> = {
  read: 'Reading',
  decode: 'Decoding',
  transform: 'Transforming',
  collate: 'Collating',
}

export const NOTHING_FOR_DEVICE = 'No field reaches WebGPU: it collates images and tensors, and the CPU does the rest.'

export function describeDevice(device: DeviceTimes): string {
  if (deviceMs(device) === 0) return NOTHING_FOR_DEVICE
  const { adapter, uploadMs, computeMs, readbackMs } = device
  const times = `upload ${figure(uploadMs)} ms, compute ${figure(computeMs)} ms and readback ${figure(readbackMs)} ms a batch`
  const caveat = adapter.software ? ' It is a software adapter: it runs on the CPU and says nothing about a GPU.' : ''
  return `WebGPU on ${adapter.name}: ${times}.${caveat}`
}
