import { clipOf } from '../../inspect/preview/audio.js'
import type { AudioClip } from '../../inspect/preview/preview-types.js'
import { unpack, type Packed } from '../../loader/memory/packing.js'
import { host } from '../../ops/host/host.js'
import { cutAlong } from '../../ops/pad-or-trim.js'
import type { OutputField } from '../../ops/pipeline/op.js'
import { Tensor } from '../../tensor/tensor.js'
import { entriesOf, maskOf, unpackBatch } from './entries.js'
import { noSound, toFullScale, withoutPadding } from './sound.js'

export interface ClipRequest {
  batch: Packed
  row: number
  field: OutputField
  /** For a spectrogram: the waveform that it was made from, and the frame at which it begins. */
  heard?: { sound: Packed; start: number }
}

/** The sound of one sample: the batch's own waveform, or as much of the one before as its spectrogram shows. */
export default function clipInBatch({ batch, row, field, heard }: ClipRequest): AudioClip {
  const entries = entriesOf(unpackBatch(batch))
  const column = entries.get(field.name)
  if (!(column instanceof Tensor)) throw noSound(field.name)
  const sample = withoutPadding(column.row(row), maskOf(entries, field.name)?.row(row))
  if (!heard) return clipOf(toFullScale(sample, field), field.sampleRate)
  const { start } = heard
  const sound = unpack(heard.sound, () => new Uint8Array()) as Tensor
  const length = Math.max(0, Math.min(sound.shape.at(-1)! - start, sample.shape.at(-1)! * field.spectrogram!.hopLength))
  return clipOf(cutAlong(sound, { axis: -1, start, length, value: 0 }, host), field.sampleRate)
}
