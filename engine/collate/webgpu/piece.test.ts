import fc from 'fast-check'
import { expect, it } from 'vitest'
import { RingTensor } from '../../tensor/tensor.js'
import { splitIntoPieces } from './piece.js'
import { tensorProgram } from './tensor-piece.js'

it('keeps every piece within the limits, and every sample in order', () => {
  const lengths = fc.array(fc.nat(50), { minLength: 1, maxLength: 200, size: 'max' })
  fc.assert(
    fc.property(lengths, fc.integer({ min: 100, max: 2000 }), fc.integer({ min: 1, max: 20 }), (sizes, bytes, rows) => {
      const samples = sizes.map((size, at) => new RingTensor('int16', [size], at))
      const program = tensorProgram({ kind: 'tensor', samples, shape: [50], padding: new Uint8Array(2) })
      const pieces = [...splitIntoPieces(program, { bufferBytes: bytes, preferredBytes: Infinity, workgroups: rows })]
      expect(pieces.flatMap(({ sources }) => sources.map(({ offset }) => offset))).toEqual([...sizes.keys()])
      expect(Math.max(...pieces.flatMap((piece) => Object.values(piece.bytes)))).toBeLessThanOrEqual(bytes)
      expect(Math.max(...pieces.map(({ sources }) => sources.length))).toBeLessThanOrEqual(rows)
    }),
  )
})
