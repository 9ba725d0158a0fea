import { readFileSync } from 'node:fs'
import path from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { expect, it } from 'vitest'
import { openReader } from '../../dataset/description.js'
import { fashionMnist, realData, scratchFolder } from '../../testing/environment.js'
import { idxFile } from '../testing/builders.js'
import { failureOf, lengthsOf, open, samplesOf, sha256 } from '../testing/datasets.js'

const images = idxFile([2, 1, 2], [1, 2, 3, 4])
const labels = idxFile([2], [1, 0])
const samples = [
  { image: [1, 2], label: 1 },
  { image: [3, 4], label: 0 },
]

it("reads torchvision's folder, where each file is there packed and unpacked", async () => {
  const folder = scratchFolder({
    'raw/train-images-idx3-ubyte': images,
    'raw/train-images-idx3-ubyte.gz': gzipSync(images),
    'raw/train-labels-idx1-ubyte.gz': gzipSync(labels),
  })
  const source = await open(folder, { classes: ['shirt', 'shoe'] })
  expect(source.splits.train.fields).toEqual([
    { name: 'image', kind: 'image', dtype: 'uint8', shape: [1, 1, 2] },
    { name: 'label', kind: 'label', dtype: 'int64', shape: [], classes: ['shirt', 'shoe'] },
  ])
  expect([await samplesOf(source), source.warnings]).toEqual([samples, []])
})

it.each(['t10k-images.idx3-ubyte', 't10k-labels.idx1-ubyte'])('finds the pair of %s', async (name) => {
  const folder = scratchFolder({ 't10k-images.idx3-ubyte': images, 't10k-labels.idx1-ubyte': gzipSync(labels) })
  expect(await samplesOf(await open(path.join(folder, name)), 'test')).toEqual(samples)
})

it('reads wider values as big-endian, and warns of a lone file', async () => {
  const source = await open(scratchFolder({ 'a-idx2-short': idxFile([1, 2], [1, 0, 0xff, 0xfe], 0x0b) }))
  expect(await samplesOf(source)).toEqual([{ image: [256, -2] }])
  expect(source.warnings).toEqual(['a-idx2-short has no file of labels beside it.'])
})

it.each([
  [{ 'labels-idx1-ubyte': idxFile([3], [1, 2, 3]) }, /^DATA_CORRUPT .*3 labels, and .* 2 images/],
  [{ 'labels-idx1-ubyte': idxFile([2], [1, 2, 3]) }, /^DATA_CORRUPT .*1 byte more/],
  [{ 'labels-idx1-ubyte': gzipSync(idxFile([2 ** 32 - 1], [1])) }, /^DATA_TRUNCATED/],
  [{ 'labels-idx1-ubyte': '<html>' }, /^DATA_CORRUPT .*does not start as an IDX/],
  [{ 'other-images-idx3-ubyte': images }, /^FORMAT_AMBIGUOUS/],
])('refuses case %#', async (files, failure) => {
  expect(await failureOf(open(scratchFolder({ 'images-idx3-ubyte': images, ...files })))).toMatch(failure)
})

it.skipIf(!realData)('reads the digits to their known sums', async () => {
  const digits = await samplesOf(await open(path.join(realData, 'digits-arrays/*-ubyte.gz')))
  const sum = (field: string) => (digits.flatMap((sample) => sample[field]) as number[]).reduce((a, b) => a + b)
  expect([sum('image'), sum('label')]).toEqual([561_718, 8070])
})

it.skipIf(!fashionMnist)('holds all of Fashion-MNIST in shared memory', async () => {
  const source = await open(fashionMnist)
  expect(lengthsOf(source)).toEqual({ train: 60_000, test: 10_000 })
  for (const [split, description] of Object.entries(source.splits)) {
    const reader = await openReader(description)
    const [pixels, classes] = source.files[split].map((name) => gunzipSync(readFileSync(path.join(fashionMnist, name))))
    const [image, label] = ['image', 'label'].map((field) => reader.denseColumn!(field)!.segments[0])
    expect(image.buffer).toBeInstanceOf(SharedArrayBuffer)
    expect(sha256(image)).toBe(sha256(pixels.subarray(16)))
    expect(sha256(Uint8Array.from(new BigInt64Array(label.buffer), Number))).toBe(sha256(classes.subarray(8)))
  }
})
