import type { Field } from '../../dataset/sample.js'
import { isFloat } from '../../tensor/dtype.js'
import type { Tensor } from '../../tensor/tensor.js'
import type { ChannelStatistics, Distribution } from './statistics-types.js'
import { numbersOf } from '../../tensor/numbers.js'

const MOST_BARS = 40
const MOST_CHANNELS = 4096
/** From this many bytes in a channel, it is quicker to count each level first and add the 256 counts. */
const COUNT_LEVELS_FROM = 512

/** Sums of offsets from the first value, which keep their digits when the mean is large beside the spread. */
class Moments {
  count = 0
  private origin = 0
  private sum = 0
  private squares = 0

  /** `remainder` is what rounding took from a 64-bit integer. */
  add(value: number, times: number, remainder: number): void {
    if (this.count === 0) this.origin = value
    const offset = value - this.origin + remainder
    this.count += times
    this.sum += offset * times
    this.squares += offset * offset * times
  }

  get mean(): number {
    return this.origin + this.sum / this.count
  }

  get std(): number {
    return Math.sqrt(Math.max(0, this.squares / this.count - (this.sum / this.count) ** 2))
  }
}

/** How many channels `normalize` can treat apart: the first axis of images and of feature vectors. */
function channelCountOf({ kind, shape: declared }: Field, { shape }: Tensor): number {
  const separate = kind === 'image' ? shape.length === 3 : kind === 'tensor' && [1, 3].includes(shape.length)
  return separate && (kind === 'image' || declared[0] !== null) && shape[0] <= MOST_CHANNELS ? shape[0] : 1
}

/**
 * Counts every element of a field's tensors in one pass. The histogram's bars are a power of two wide, so that
 * widening them for a new extreme merges whole bars and the counts stay exact.
 */
export class ElementTally {
  nonFinite = 0
  private readonly overall = new Moments()
  private readonly channels: Moments[] = []
  private readonly levels = new Uint32Array(256)
  private counts = new Float64Array(MOST_BARS)
  private barWidth = 2 ** -200
  private firstBar = 0
  private min = Infinity
  private max = -Infinity
  private whole = true

  constructor(private readonly field: Field) {}

  add(tensor: Tensor): void {
    if (tensor.size === 0) return
    this.whole &&= !isFloat(tensor.dtype) && tensor.dtype !== 'qint8'
    const channelCount = channelCountOf(this.field, tensor)
    const plane = tensor.size / channelCount
    while (this.channels.length < channelCount) this.channels.push(new Moments())
    const values = numbersOf(tensor)
    const isWide = tensor.dtype === 'int64' || tensor.dtype === 'uint64'
    const remainderAt = (at: number): number =>
      Number.isSafeInteger(values[at]) ? 0 : Number(BigInt(tensor.data[at]) - BigInt(values[at]))
    for (let channel = 0, start = 0; channel < channelCount; channel++, start += plane) {
      const moments = this.channels[channel]
      if (tensor.dtype === 'uint8' && plane >= COUNT_LEVELS_FROM) {
        this.addLevels(tensor.bytes.subarray(start, start + plane), moments)
      } else
        for (let at = start; at < start + plane; at++)
          this.addValue(values[at], 1, moments, isWide ? remainderAt(at) : 0)
    }
  }

  distribution(): Distribution | undefined {
    const { overall, min, max, whole, barWidth, firstBar } = this
    if (overall.count === 0) return undefined
    const counts = [...this.counts.subarray(0, Math.floor(max / barWidth) - firstBar + 1)]
    const edges = Array.from({ length: counts.length + 1 }, (_, bar) => (firstBar + bar) * barWidth)
    const { count, mean, std } = overall
    return { measure: 'elements', count, min, max, mean, std, whole, histogram: { edges, counts } }
  }

  channelStatistics(): ChannelStatistics | undefined {
    if (this.overall.count === 0) return undefined
    const { kind, dtype } = this.field
    const scale = kind !== 'image' ? 1 : dtype === 'uint8' ? 255 : dtype === 'uint16' ? 65_535 : 1
    return { mean: this.channels.map(({ mean }) => mean / scale), std: this.channels.map(({ std }) => std / scale) }
  }

  private addLevels(bytes: Uint8Array, channel: Moments): void {
    const levels = this.levels.fill(0)
    for (let at = 0; at < bytes.length; at++) levels[bytes[at]]++
    for (let level = 0; level < 256; level++) if (levels[level] > 0) this.addValue(level, levels[level], channel)
  }

  private addValue(value: number, times: number, channel: Moments, remainder = 0): void {
    if (!Number.isFinite(value)) {
      this.nonFinite += times
      return
    }
    if (value < this.min || value > this.max) this.cover(value)
    this.counts[Math.floor(value / this.barWidth) - this.firstBar] += times
    this.overall.add(value, times, remainder)
    channel.add(value, times, remainder)
  }

  private cover(value: number): void {
    const min = (this.min = Math.min(this.min, value))
    const max = (this.max = Math.max(this.max, value))
    let width = this.barWidth
    const least = Math.max(this.whole ? 1 : 0, Math.max(-min, max) * 2 ** -40)
    while (width < least || Math.floor(max / width) - Math.floor(min / width) >= MOST_BARS) width *= 2
    const firstBar = Math.floor(min / width)
    if (width === this.barWidth && firstBar === this.firstBar) return
    const counts = new Float64Array(MOST_BARS)
    this.counts.forEach((count, bar) => {
      if (count > 0) counts[Math.floor(((this.firstBar + bar) * this.barWidth) / width) - firstBar] += count
    })
    ;[this.counts, this.barWidth, this.firstBar] = [counts, width, firstBar]
  }
}
