import path from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { Tensor } from '../../tensor/tensor.js'
import { scratchFolder } from '../../testing/environment.js'
import type { Inspector } from '../inspector.js'
import type { Filter, Sort } from './query-types.js'
import { inspectPath, inspectTensors } from '../testing/inspectors.js'

const ROWS = [
  '{"name":"Wren","id":9007199254740993,"mass":2.5}',
  '{"name":"owl","id":9007199254740992,"mass":null}',
  '{"name":null,"id":7,"mass":10}',
  '{"name":"Barn Owl","id":9007199254740995,"mass":2.5}',
  '{"name":"😀","id":-1,"mass":-3}',
]

let table: Inspector
let arrays: Inspector

beforeAll(async () => {
  table = await inspectPath(path.join(scratchFolder({ 'birds.jsonl': ROWS.join('\n') }), 'birds.jsonl'))
  arrays = inspectTensors({
    x: ['tensor', Tensor.from('float32', [0, 1, 2, 900, NaN, 3, 4, 5], [4, 2])],
    y: ['label', Tensor.from('int64', [2, 0, 1, 2])],
  })
})

const ask = async (inspector: Inspector, filters: Filter[], sort?: Sort) => [
  ...(await inspector.query('train', { filters, sort })),
]

describe('filters', () => {
  test.each<[string, Filter, number[]]>([
    ['a closed range', { kind: 'range', field: 'mass', measure: 'value', min: 2.5, max: 10 }, [0, 2, 3]],
    ['an open range', { kind: 'range', field: 'mass', measure: 'value', max: 10, open: true }, [0, 3, 4]],
    ['integers past 2⁵³', { kind: 'range', field: 'id', measure: 'value', min: 9007199254740993n }, [0, 3]],
    ['length in characters', { kind: 'range', field: 'name', measure: 'length', max: 1 }, [4]],
    ['text in either case', { kind: 'text', text: 'OWL' }, [1, 3]],
    ['whole text', { kind: 'text', field: 'name', text: 'owl', exact: true }, [1]],
    ['not the name of the table', { kind: 'text', text: 'birds' }, []],
    ['missing values', { kind: 'missing', field: 'mass' }, [1]],
  ])('%s', async (_name, filter, expected) => {
    expect(await ask(table, [filter])).toEqual(expected)
  })

  test('classes and elements, alone and together', async () => {
    const classes: Filter = { kind: 'class', field: 'y', labels: [0, 2] }
    const large: Filter = { kind: 'range', field: 'x', measure: 'elements', min: 3 }
    expect(await ask(arrays, [classes])).toEqual([0, 1, 3])
    expect(await ask(arrays, [large])).toEqual([1, 2, 3])
    expect(await ask(arrays, [classes, large], { field: 'y', measure: 'value', descending: true })).toEqual([3, 1])
  })
})

describe('sorting', () => {
  test('keeps ties in index order and missing values last, in both directions', async () => {
    expect(await ask(table, [], { field: 'mass', measure: 'value', descending: false })).toEqual([4, 0, 3, 2, 1])
    expect(await ask(table, [], { field: 'mass', measure: 'value', descending: true })).toEqual([2, 0, 3, 4, 1])
  })

  test('orders integers that share a float', async () => {
    expect(await ask(table, [], { field: 'id', measure: 'value', descending: false })).toEqual([4, 2, 1, 0, 3])
  })

  test('orders text', async () => {
    expect(await ask(table, [], { field: 'name', descending: false })).toEqual([3, 0, 1, 4, 2])
  })
})

test('a cancelled query leaves the next one working', async () => {
  const controller = new AbortController()
  const cancelled = table.query('train', { filters: [] }, { signal: controller.signal })
  controller.abort()
  await expect(cancelled).rejects.toMatchObject({ code: 'ABORTED' })
  expect(await ask(table, [])).toEqual([0, 1, 2, 3, 4])
})

test('find takes an index, a key or part of one', async () => {
  const found = await Promise.all(['3', 'birds.jsonl#2', 'JSONL#4', '5'].map((text) => table.find('train', text)))
  expect(found).toEqual([3, 2, 4, undefined])
})
