import type { RunRecord } from '../../../../engine/service/tune/history.js'

const KIND_NAMES: Record<RunRecord['kind'], string> = {
  live: 'Live',
  auto: 'Auto-tune',
  sweep: 'Sweep',
  devices: 'Devices',
  pytorch: 'PyTorch',
  watch: 'Watched',
}

export function kindName({ kind, engine }: RunRecord): string {
  return engine ? 'Batchscope' : KIND_NAMES[kind]
}

export function stepText({ stepMs }: RunRecord): string {
  return stepMs > 0 ? `${stepMs} ms` : 'flat out'
}

export function timeText({ at }: Pick<RunRecord, 'at'>): string {
  const date = new Date(at)
  return `${date.toLocaleDateString('en-GB', { day: 'numeric', month: 'short' })}, ${date.toLocaleTimeString('en-GB')}`
}

export function datasetName({ dataset, split }: RunRecord): string {
  return `${dataset.split(/[\\/]/).at(-1)} · ${split}`
}
