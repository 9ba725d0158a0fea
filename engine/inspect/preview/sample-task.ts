import { setImmediate as yieldToLoop } from 'node:timers/promises'
import type { DecodeConfig } from '../../dataset/options.js'
import { openReader, type DatasetDescription, type SampleReader } from '../../dataset/description.js'
import { Encoded, type Field, type RawValue } from '../../dataset/sample.js'
import { BatchscopeError, rethrowUnlessSampleFault, toBatchscopeError } from '../../errors/errors.js'
import { decodeClip, decodePicture, isAudioFile } from '../../media/decode.js'
import { Tensor } from '../../tensor/tensor.js'
import { overlayFields, withOverlay } from '../objects/overlay.js'
import { fetchFilesOf } from '../../storage/ahead.js'
import { audioPreview, clipOf } from './audio.js'
import type { AudioClip, Preview, SamplePreview } from './preview-types.js'
import { previewValue, type PreviewOptions } from './preview.js'
import { readFields } from '../../dataset/read-fields.js'

/** What can be asked about samples, and the answers. */
export interface SampleJobs {
  previews: { input: { indices: number[]; fields: string[]; side: number }; output: SamplePreview[] }
  clip: { input: { index: number; field: string }; output: AudioClip }
  file: { input: { index: number }; output: string | undefined }
}

export type SampleJob = { [Name in keyof SampleJobs]: { job: Name } & SampleJobs[Name]['input'] }[keyof SampleJobs]

export interface SampleSetup {
  splits: Record<string, DatasetDescription>
  decode: DecodeConfig
}

interface OpenSplit {
  reader: SampleReader
  fields: Map<string, Field>
}

/**
 * How long one request for previews may hold a thread. It bounds the work spent on what has scrolled away,
 * and is long enough for a screen of photos, since each partial answer costs the window a repaint.
 */
const TIME_SLICE_MS = 100

const opened = new Map<string, OpenSplit>()

async function previewOrError(
  value: RawValue | BatchscopeError,
  field: Field,
  options: PreviewOptions,
): Promise<Preview> {
  try {
    if (value instanceof BatchscopeError) throw value
    if (!isAudioFile(value)) return previewValue(value, field, options)
    return { ...audioPreview(await decodeClip(value.bytes), options.side), fileBytes: value.bytes.length }
  } catch (thrown) {
    const error = toBatchscopeError(thrown)
    // A preview is kept, and this fault may pass.
    if (error.code === 'MACHINE_FAULT') throw error
    return { kind: 'error', error: error.toJSON() }
  }
}

/** A mask that cannot be decoded is not drawn. Its own preview gives the error. */
function decodedOrNull(value: RawValue | BatchscopeError, field: Field, decode: DecodeConfig): RawValue {
  if (value instanceof BatchscopeError) return null
  try {
    return decodePicture(value, field, decode)
  } catch (error) {
    rethrowUnlessSampleFault(error)
    return null
  }
}

async function previews(
  { reader, fields }: OpenSplit,
  { indices, fields: names, ...options }: SampleJobs['previews']['input'] & PreviewOptions,
): Promise<SamplePreview[]> {
  const deadline = performance.now() + TIME_SLICE_MS
  const samples: SamplePreview[] = []
  const all = [...fields.values()]
  const drawnOver = names.map((name) => overlayFields(fields.get(name)!, all, options.decode))
  const read = [...new Set([...names, ...drawnOver.flat().map(({ name }) => name)])]
  await fetchFilesOf(reader, indices, read)
  for (const index of indices) {
    const raw = await readFields(reader, index, read)
    const rawOf = (name: string): RawValue | BatchscopeError => raw[read.indexOf(name)]
    const boxes = await reader.boxes?.(index).catch(() => undefined)
    const values: Preview[] = []
    for (const [at, name] of names.entries()) {
      const preview = await previewOrError(rawOf(name), fields.get(name)!, { ...options, boxes })
      values.push(
        withOverlay(preview, drawnOver[at], (field) => decodedOrNull(rawOf(field.name), field, options.decode)),
      )
    }
    samples.push({ index, key: reader.key(index), values })
    if (performance.now() > deadline) break
    // Native decoders free their memory only between turns of the event loop.
    if (raw.some((value) => value instanceof Encoded)) await yieldToLoop()
  }
  return samples
}

async function clip({ reader }: OpenSplit, index: number, field: string): Promise<AudioClip> {
  const { [field]: audio } = await reader.read(index, [field])
  if (isAudioFile(audio)) return clipOf(await decodeClip(audio.bytes))
  if (audio instanceof Tensor) return clipOf(audio)
  throw new BatchscopeError('VALUE_MISSING', `Field "${field}" of ${reader.key(index)} holds no audio.`, {
    index,
    field,
  })
}

async function open(description: DatasetDescription): Promise<OpenSplit> {
  return { reader: await openReader(description), fields: new Map(description.fields.map((each) => [each.name, each])) }
}

/** Answers a short question about samples. Its thread keeps each split's reader open for the next. */
export default async function sampleTask(
  input: SampleJob & { split: string },
  _report: unknown,
  { splits, decode }: SampleSetup,
): Promise<SampleJobs[keyof SampleJobs]['output']> {
  const split = opened.get(input.split) ?? (await open(splits[input.split]))
  opened.set(input.split, split)
  if (input.job === 'previews') return previews(split, { ...input, decode })
  return input.job === 'clip' ? clip(split, input.index, input.field) : split.reader.file?.(input.index)
}
