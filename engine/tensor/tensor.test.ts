import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { DTYPES, itemSize } from './dtype.js'
import { fromFloat16, toFloat16 } from './half.js'
import { Tensor } from './tensor.js'

it.for(['int64', 'uint64'] as const)('stores a whole number as %s as it does the bigint', (dtype) => {
  const property = fc.property(fc.oneof(fc.maxSafeInteger(), fc.integer()), (value) => {
    expect(Tensor.from(dtype, [value]).bytes).toEqual(Tensor.from(dtype, [BigInt(value)]).bytes)
  })
  fc.assert(property, { seed: 1 })
})

describe('views', () => {
  it('share memory with the tensor', () => {
    const tensor = Tensor.from('int16', [1, 2, 3])
    tensor.writableView('int16')[1] = -2
    expect([...tensor.view('int16')]).toEqual([1, -2, 3])
    expect([...tensor.bytes]).toEqual([1, 0, 254, 255, 3, 0])
  })

  it('are refused across dtypes, naming both', () => {
    expect(() => Tensor.zeros('float32', [1]).view('int32')).toThrow(/float32 tensor as int32/)
    expect(() => Tensor.zeros('float16', [1]).writableView('uint16')).toThrow(/float16 tensor as uint16/)
    expect(() => Tensor.zeros('bool', [4]).view('uint32')).toThrow(/bool tensor as uint32/)
  })

  it('show a bool as its storage', () => {
    expect([...Tensor.from('bool', [true, false]).view('uint8')]).toEqual([1, 0])
    expect([...Tensor.from('bool32', [0, 7]).view('uint32')]).toEqual([0, 1])
  })
})

it('copies unaligned bytes, and only those', () => {
  const memory = Uint8Array.of(0, 1, 0, 0, 0, 0, 0, 0)
  const unaligned = new Tensor('uint32', [1], memory.subarray(1, 5))
  expect(unaligned.toArray()).toEqual([1])
  expect(unaligned.bytes.buffer).not.toBe(memory.buffer)
  expect(new Tensor('uint32', [1], memory.subarray(4)).bytes.buffer).toBe(memory.buffer)
})

it('refuses lengths and shapes that do not fit', () => {
  expect(() => new Tensor('float32', [2], new Uint8Array(7))).toThrow(/takes 8 bytes, but 7/)
  expect(() => Tensor.zeros('uint8', [2 ** 30, 2 ** 30])).toThrow(/overflows.*elements/)
  expect(() => Tensor.zeros('float64', [2 ** 26, 2 ** 26])).toThrow(/overflows.*bytes/)
  expect(() => Tensor.zeros('uint8', [-1])).toThrow(/invalid/)
  expect(() => Tensor.zeros('flaot32' as never, [1])).toThrow(/Did you mean "float32"/)
  expect(Tensor.zeros('int64', [0, 3]).size).toBe(0)
})

it('casts through every dtype and back', () => {
  for (const dtype of DTYPES.filter((name) => name !== 'qint8')) {
    const cast = Tensor.from('float64', [0, 1], [2, 1]).cast(dtype)
    expect(cast.bytes.length).toBe(2 * itemSize(dtype))
    expect(cast.cast('float64')).toEqual(Tensor.from('float64', [0, 1], [2, 1]))
  }
})

it('casts as NumPy and torch do', () => {
  expect(Tensor.from('float32', [-1.7, 2.9, 300]).cast('uint8').toArray()).toEqual([255, 2, 44])
  expect(
    Tensor.from('int64', [2n ** 62n + 1n])
      .cast('uint64')
      .toArray(),
  ).toEqual([2n ** 62n + 1n])
  expect(Tensor.from('float16', [65519, 65520, 2 ** -25, 3 * 2 ** -25, 2049, 2051, 0.1]).data).toEqual(
    Uint16Array.of(0x7bff, 0x7c00, 0, 2, 0x6800, 0x6802, 0x2e66),
  )
  expect(Tensor.from('bfloat16', [257, 259, Math.PI, NaN]).toArray()).toEqual([256, 260, 3.140625, NaN])
  expect(() => Tensor.from('float32', [NaN]).cast('int32')).toThrow(/Cannot store NaN as int32/)
})

it('keeps every float16 through a round trip', () => {
  const changed = [...Array(65_536).keys()].filter(
    (bits) => !Number.isNaN(fromFloat16(bits)) && toFloat16(fromFloat16(bits)) !== bits,
  )
  expect(changed).toEqual([])
})

it('quantises and dequantises', () => {
  const quantised = Tensor.from('float32', [-1, 0.25, 0.75, 100]).cast('qint8', { scale: 0.5, zeroPoint: 3 })
  expect(quantised.toArray()).toEqual([1, 3, 5, 127])
  expect(quantised.dequantize().toArray()).toEqual([-1, 0, 1, 62])
  expect(() => Tensor.zeros('qint8', [1])).toThrow(/scale/)
  expect(() => Tensor.zeros('int8', [1]).dequantize()).toThrow(/Only a qint8/)
})

it('refuses nested lists, and a plain list where a typed array is needed', () => {
  expect(() => Tensor.from('float32', [[1, 2]] as never)).toThrow(/flat list/)
  expect(() => Tensor.wrap([1, 2] as never)).toThrow(/takes a typed array/)
})
