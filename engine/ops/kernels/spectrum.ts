import type { Shape } from '../../tensor/shape.js'
import { Tensor } from '../../tensor/tensor.js'
import { fillMargins, marginOf, type MelAnalysis } from '../audio/framing.js'
import { kernel, kernelInput, layOut } from './memory.js'

const LANES = 4
const COMPLEX_BYTES = 32

/** Fours where it can, since they cost least. */
function radicesOf(size: number): number[] {
  if (size === 1) return []
  let radix = 2
  while (size % radix !== 0) radix++
  if (size % 4 === 0) radix = 4
  return [radix, ...radicesOf(size / radix)]
}

function raise(squares: Float32Array, power: number): void {
  if (power === 1) for (let at = 0; at < squares.length; at++) squares[at] = Math.sqrt(squares[at])
  else for (let at = 0; at < squares.length; at++) squares[at] **= power / 2
}

/** Makes the work that turns waveforms into a mel spectrogram of `shape`, which ends in bands and columns. */
export function melAnalyser(analysis: MelAnalysis): (sound: Tensor<'float32'>, shape: Shape) => Tensor<'float32'> {
  const { nFft, hopLength, pad, window, power, bands } = analysis
  // An even number of real frames is transformed as half as many complex numbers.
  const isPaired = nFft % 2 === 0
  const [size, bins] = [isPaired ? nFft / 2 : nFft, (nFft >> 1) + 1]
  const radices = radicesOf(size)
  const turns = new Float32Array(2 * nFft).map((_zero, at) =>
    at % 2 === 0 ? Math.cos((Math.PI * at) / nFft) : -Math.sin((Math.PI * (at - 1)) / nFft),
  )
  const tables = [window, turns, bands.spans, bands.weights]
  const lead = pad + marginOf(analysis)

  return (sound, shape) => {
    const result = Tensor.zeros('float32', shape)
    const [frames, [nMels, columns]] = [sound.shape.at(-1)!, shape.slice(-2)]
    const stride = LANES * Math.ceil(columns / LANES)
    // The last lanes may read past the sound, and are dropped.
    const lineBytes = 4 * Math.max(frames + 2 * lead, (stride - 1) * hopLength + nFft)
    const scratch = [COMPLEX_BYTES * (size + 3), COMPLEX_BYTES * size, 4 * LANES * bins, 4 * nMels * stride]
    kernelInput(lineBytes)
    const [line, one, other, squares, target, ...tablesAt] = layOut(
      lineBytes,
      ...scratch,
      ...tables.map(({ byteLength }) => byteLength),
    )
    const [windowAt, turnsAt, spansAt, weightsAt] = tablesAt
    const { windowColumns, fourierPass, powers, pairedPowers, sumBands, memory } = kernel()
    const [heap, floats] = [new Uint8Array(memory.buffer), new Float32Array(memory.buffer)]
    tables.forEach(({ buffer }, at) => heap.set(new Uint8Array(buffer), tablesAt[at]))

    const analyseFour = (column: number): void => {
      if (!isPaired) heap.fill(0, one, one + COMPLEX_BYTES * size)
      windowColumns(line + 4 * column * hopLength, 4 * hopLength, windowAt, nFft, one, isPaired ? 16 : 32)
      let [from, done] = [one, 1]
      for (const radix of radices) {
        const to = from === one ? other : one
        fourierPass(from, to, size, done, radix, turnsAt, isPaired ? 16 : 8)
        from = to
        done *= radix
      }
      if (isPaired) pairedPowers(from, size, turnsAt, squares)
      else powers(from, bins, squares)
      if (power !== 2) raise(floats.subarray(squares / 4, squares / 4 + LANES * bins), power)
      sumBands(squares, spansAt, weightsAt, nMels, target + 4 * column, 4 * stride)
    }

    const [given, rows] = [sound.data, result.data]
    for (let channel = 0; channel * nMels * columns < rows.length; channel++) {
      const padded = floats.subarray(line / 4, line / 4 + frames + 2 * lead)
      padded.set(given.subarray(channel * frames, (channel + 1) * frames), lead)
      fillMargins(padded, frames, analysis)
      for (let column = 0; column < columns; column += LANES) analyseFour(column)
      for (let band = 0; band < nMels; band++) {
        const start = target / 4 + band * stride
        rows.set(floats.subarray(start, start + columns), (channel * nMels + band) * columns)
      }
    }
    return result
  }
}
