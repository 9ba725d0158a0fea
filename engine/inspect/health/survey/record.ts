import { createHash, type Hash } from 'node:crypto'
import type { Value } from '../../../dataset/sample.js'
import { Clip } from '../../../tensor/clip.js'
import { Tensor } from '../../../tensor/tensor.js'
import { promptHash } from '../../text/prompts.js'
import type { ScannedField } from '../checks/check.js'
import { colourCode } from './colour-code.js'
import { HASH_TABLES, hashesOf, sketchOf } from '../duplicates/sketch.js'
import { DIGEST_WORDS, sketchAt, type Survey, type SurveySplit } from './survey.js'

/** Text that differs whenever the values do. Bulk data goes straight into `hash`. */
function spell(value: Value | undefined, hash: Hash): string {
  if (typeof value === 'string') return `"${value.length}"${value}`
  if (typeof value !== 'object' || value === null) return `${value};`
  if (value instanceof Tensor) return `${value.dtype}[${value.shape.join()}]${spell(value.bytes, hash)}`
  if (!(value instanceof Uint8Array)) {
    return `{${Object.entries(value)
      .map(([name, inner]) => spell(name, hash) + spell(inner, hash))
      .join('')}}`
  }
  hash.update(value)
  return `<${value.length}>`
}

/** Hashes pixels and not files, so that a copy with other metadata or in another lossless format is the same. */
function digestOf(content: ScannedField[]): Buffer {
  const hash = createHash('sha1')
  const spelling = content.map(({ raster, value }) =>
    spell(raster && value === undefined ? [raster.width, raster.height, raster.pixels] : value, hash),
  )
  return hash.update(spelling.join('')).digest()
}

function labelNumber(label: Value | undefined, labelNames: Map<number, string>): number {
  if (typeof label !== 'string') return typeof label === 'object' ? NaN : Number(label)
  const number = createHash('sha1').update(label).digest().readUIntLE(0, 6)
  labelNames.set(number, label)
  return number
}

/** Writes what the checks of the whole dataset need to know of a readable sample. */
export function recordSample(
  survey: Survey,
  split: SurveySplit,
  position: number,
  sample: ScannedField[],
  labelNames: Map<number, string>,
): void {
  const named = new Map(sample.map((scanned) => [scanned.field.name, scanned]))
  survey.labels[position] = labelNumber(split.label && named.get(split.label.name)?.value, labelNames)
  if (split.prompt) survey.prompts[position] = promptHash(named, split.prompt)
  const content = split.content.map((name) => named.get(name)!)
  if (content.some(({ value }) => value !== null)) {
    const digest = digestOf(content)
    for (let at = 0; at < DIGEST_WORDS; at++) survey.digests[position * DIGEST_WORDS + at] = digest.readUInt32LE(4 * at)
  }
  for (const { field, value, misfit } of sample) {
    const facts = survey.clips.get(field.name)
    if (!facts || !(value instanceof Tensor)) continue
    // A rate that stops the loader has a finding already.
    facts.rates[position] = value instanceof Clip && !misfit ? value.sampleRate : 0
    facts.channels[position] = value.shape.at(-2) ?? 1
  }
  for (const { field, raster, file, isMask } of sample) {
    const facts = survey.images.get(field.name)
    if (!facts || !raster) continue
    facts.widths[position] = raster.width
    facts.heights[position] = raster.height
    facts.colours[position] = file && !isMask ? colourCode(file) : 0
    const sketch = field.name === split.picture && sketchOf(raster)
    if (!sketch) continue
    sketchAt(survey, position).set(sketch)
    survey.hashes.set(hashesOf(sketch), position * HASH_TABLES)
  }
}
