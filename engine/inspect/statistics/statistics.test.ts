import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { encodePng } from '../../media/testing/png.js'
import { Tensor } from '../../tensor/tensor.js'
import { fashionMnist, python, realData, runPython, scratchFolder } from '../../testing/environment.js'
import { roundEdges } from './distribution.js'
import { ElementTally } from './element-tally.js'
import { spreadIndices } from '../measure/scan-samples.js'
import type { Distribution } from './statistics-types.js'
import { inspectPath, inspectTensors } from '../testing/inspectors.js'

const DESCRIBE = `
import json, sys, numpy as np
def describe(values, counts, edges):
    return dict(count=int(counts.sum()), min=float(values.min()), max=float(values.max()),
                mean=np.average(values, weights=counts), std=np.cov(values, fweights=counts, ddof=0).item() ** 0.5,
                counts=np.histogram(values, edges, weights=counts)[0].tolist())
`

const FASHION = `${DESCRIBE}
import gzip
read = lambda name, header: np.frombuffer(gzip.open(f'{sys.argv[1]}/{name}-ubyte.gz').read(), 'u1', offset=header)
counts = sum(np.bincount(part, minlength=256) for part in np.array_split(read('train-images-idx3', 16), 1000))
print(json.dumps(dict(pixels=describe(counts.nonzero()[0], counts[counts > 0], json.loads(sys.argv[2])),
    train=np.bincount(read('train-labels-idx1', 8)).tolist(), test=np.bincount(read('t10k-labels-idx1', 8)).tolist())))
`

const PENGUINS = `${DESCRIBE}
import csv
rows, edges, result = list(csv.DictReader(open(sys.argv[1]))), json.loads(sys.argv[2]), {}
for name in rows[0]:
    cells = np.array([row[name] for row in rows])
    present = cells[cells != 'NA']
    result[name] = dict(missing=cells.size - present.size)
    if name in edges: result[name]['values'] = describe(*np.unique(present.astype('f8'), return_counts=True), edges[name])
    else: result[name]['categories'] = {text: int(count) for text, count in zip(*np.unique(present, return_counts=True))}
print(json.dumps(result))
`

function expectAsNumPy({ count, min, max, mean, std, histogram }: Distribution, expected: Record<string, number>) {
  const near = (value: number) => expect.closeTo(value, 9)
  expect({ count, min, max, mean, std, counts: histogram.counts }).toEqual({
    ...expected,
    mean: near(expected.mean),
    std: near(expected.std),
  })
}

describe.skipIf(!python)('against NumPy', () => {
  test.skipIf(!fashionMnist)('Fashion-MNIST', async () => {
    const { balance, fields } = await (await inspectPath(fashionMnist)).statistics('train')
    const { distributions, channels } = fields.find(({ field }) => field === 'image')!
    const edges = JSON.stringify(distributions[0].histogram.edges)
    const expected = JSON.parse(runPython(FASHION, [fashionMnist, edges]))
    expectAsNumPy(distributions[0], expected.pixels)
    expect(channels).toEqual({
      mean: [expect.closeTo(expected.pixels.mean / 255, 11)],
      std: [expect.closeTo(expected.pixels.std / 255, 11)],
    })
    const [{ splits, classes }] = balance
    expect([...splits].sort()).toEqual(['test', 'train'])
    splits.forEach((split, at) => expect(classes.map(({ counts }) => counts[at])).toEqual(expected[split]))
  })

  test.skipIf(!realData)('the penguins', async () => {
    const file = path.join(realData, 'csv-penguins/penguins.csv')
    const inspector = await inspectPath(file, {}, { missing: ['NA'] })
    const { fields } = await inspector.statistics('train')
    const numeric = fields.filter(({ distributions }) => distributions[0].measure === 'value')
    expect(numeric).toHaveLength(5)
    const edges = Object.fromEntries(
      numeric.map(({ field, distributions }) => [field, distributions[0].histogram.edges]),
    )
    const expected = JSON.parse(runPython(PENGUINS, [file, JSON.stringify(edges)]))
    expect(fields.map(({ field }) => field)).toEqual(Object.keys(expected))
    for (const { field, missing, distributions, categories } of fields) {
      expect(missing, field).toBe(expected[field].missing)
      if (field in edges) expectAsNumPy(distributions[0], expected[field].values)
      else
        expect(Object.fromEntries(categories!.map(({ text, count }) => [text, count]))).toEqual(
          expected[field].categories,
        )
    }

    // Clicking a bar must show just the samples that it counts.
    const { field, distributions } = numeric[1]
    for (const [bar, count] of distributions[0].histogram.counts.entries()) {
      const [min, max] = edges[field].slice(bar)
      const filter = { kind: 'range', field, measure: 'value', min, max, open: true } as const
      expect(await inspector.query('train', { filters: [filter] })).toHaveLength(count)
    }
  })
})

test('images: sizes, channels weighted by pixel, unreadable files and a class absent from a split', async () => {
  const png = (width: number, colour: number[]) =>
    encodePng({ width, height: 32, channels: 3, pixels: new Uint8Array(width * 96).map((_, at) => colour[at % 3]) })
  const inspector = await inspectPath(
    scratchFolder({
      'train/a/1.png': png(10, [255, 0, 51]),
      'train/b/2.png': png(30, [0, 0, 51]),
      'train/b/3.png': 'not an image',
      'val/b/4.png': png(10, [0, 0, 0]),
    }),
  )
  const { balance, fields } = await inspector.statistics('train')
  expect(balance).toMatchObject([
    {
      splits: ['train', 'val'],
      classes: [
        { name: 'a', counts: [1, 0] },
        { name: 'b', counts: [2, 1] },
      ],
    },
  ])
  expect(fields[0]).toMatchObject({
    seen: 3,
    unreadable: 1,
    distributions: [
      { measure: 'width', min: 10, max: 30, mean: 20 },
      { measure: 'height', std: 0 },
      { count: 40 * 96 },
    ],
    channels: { mean: [0.25, 0, 0.2], std: [expect.closeTo(Math.sqrt(0.1875), 12), 0, 0] },
  })
})

test('NaN and infinities are counted apart, and features are described one by one', async () => {
  const inspector = inspectTensors({
    features: ['tensor', Tensor.from('float32', [1, 10, 3, NaN, 5, 30], [3, 2])],
    score: ['number', Tensor.from('float64', [NaN, Infinity, 4])],
    id: ['number', Tensor.from('int64', [2n ** 60n + 1n, 2n ** 60n + 3n, 2n ** 60n + 2n])],
  })
  expect((await inspector.statistics('train')).fields).toMatchObject([
    { nonFinite: 1, channels: { mean: [3, 20], std: [expect.closeTo(Math.sqrt(8 / 3), 12), 10] } },
    { missing: 1, nonFinite: 1, distributions: [{ count: 1, mean: 4 }] },
    { distributions: [{ min: 2n ** 60n + 1n, max: 2n ** 60n + 3n }] },
  ])
})

test('held statistics can be cancelled, and then start afresh', async () => {
  const inspector = inspectTensors({ y: ['number', Tensor.from('int64', [1, 2, 3])] })
  const release = inspector.holdStatistics()
  const controller = new AbortController()
  const held = inspector.statistics('train', { signal: controller.signal })
  await inspector.previews('train', [0], ['y'], 8)
  controller.abort()
  await expect(held).rejects.toMatchObject({ code: 'ABORTED' })
  release()
  expect((await inspector.statistics('train')).fields[0].distributions[0].mean).toBe(2)
})

describe('histograms', () => {
  const finite = fc.double({ noNaN: true, min: -1e300, max: 1e300 })

  test('round edges rise, and cover any range in a few bars', () => {
    fc.assert(
      fc.property(finite, finite, (a, b) => {
        const edges = roundEdges(Math.min(a, b), Math.max(a, b), false)
        expect(edges.length).toBeLessThanOrEqual(35)
        expect(edges[0] <= Math.min(a, b) && edges.at(-1)! > Math.max(a, b)).toBe(true)
        expect(edges.every((edge, at) => at === 0 || edge > edges[at - 1])).toBe(true)
      }),
      { seed: 1, numRuns: 500 },
    )
    expect(roundEdges(0.1, 0.4, false).slice(0, 3)).toEqual([0.1, 0.11, 0.12])
  })

  test('bars that widen during the pass keep exact counts', () => {
    fc.assert(
      fc.property(fc.array(fc.float({ noNaN: true, noDefaultInfinity: true }), { minLength: 1 }), (values) => {
        const tally = new ElementTally({ name: 'x', kind: 'tensor', dtype: 'float32', shape: [null] })
        tally.add(Tensor.from('float32', values))
        const { edges, counts } = tally.distribution()!.histogram
        expect(counts).toEqual(
          counts.map((_, bar) => values.filter((v) => v >= edges[bar] && v < edges[bar + 1]).length),
        )
        expect(counts.reduce((sum, count) => sum + count)).toBe(values.length)
      }),
      { seed: 1, numRuns: 300 },
    )
  })
})

test('the spread order visits every sample once', () => {
  for (const [length, blocks] of [[0], [1], [1001], [10, [0, 3, 4, 9]]] as [number, number[]?][]) {
    const order = spreadIndices({ reader: '', state: null, fields: [], fingerprint: '', length, blocks })
    expect([...order.sort()]).toEqual(Array.from({ length }, (_, index) => index))
  }
})
