import type { Stage } from '../../errors/errors.js'
import { figure } from '../../errors/wording.js'
import type { DeviceTimes } from './types.js'

export const STAGE_NAMES: Record<Stage, string> = {
  read: 'Reading',
  decode: 'Decoding',
  transform: 'Transforming',
  collate: 'Collating',
}

export function describeDevice({ adapter, uploadMs, computeMs, readbackMs }: DeviceTimes): string {
  const times = `upload ${figure(uploadMs)} ms, compute ${figure(computeMs)} ms and readback ${figure(readbackMs)} ms a batch`
  const caveat = adapter.software ? ' It is a software adapter: it runs on the CPU and says nothing about a GPU.' : ''
  return `WebGPU on ${adapter.name}: ${times}.${caveat}`
}
