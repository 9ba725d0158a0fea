import { describe, expect, it } from 'vitest'
import { datasetSchema } from '../../../engine/dataset/options.js'
import { opSchemas } from '../../../engine/ops/schemas.js'
import type { Schema } from './schema-tools.js'
import { formatValue, parseValue } from './value-text.js'

const { size, scale } = opSchemas.randomResizedCrop.shape
const { mean } = opSchemas.normalize.shape
const { classes, delimiter, header, missing } = datasetSchema.shape

describe('values typed into the config panel', () => {
  it.each([
    ['224', size, 224],
    ['224, 320', size, [224, 320]],
    ['0.5, 1', scale, [0.5, 1]],
    ['0.75, 4/3', scale, [0.75, 4 / 3]],
    ['cat, dog', classes, ['cat', 'dog']],
    ['0, 1', classes, ['0', '1']],
    ['["a, b","c"]', classes, ['a, b', 'c']],
    ['{"cat":3}', classes, { cat: 3 }],
    [',', delimiter, ','],
    ['\\t', delimiter, '\t'],
    ['false', header, false],
    ['-999', missing, ['-999']],
    ['[]', missing, []],
    ['', header, undefined],
  ])('reads and writes %j', (text, schema, value) => {
    expect(parseValue(text, schema)).toEqual(value)
    expect(formatValue(value, schema)).toBe(text)
  })

  it('takes numbers that JSON would not', () => {
    expect(parseValue('.5, 1.', scale)).toEqual([0.5, 1])
  })

  it.each([
    ...['224x224', '224 × 224', '(224, 224)', '[224, 224,]', '224 224', '224,224'].map((text) => [
      text,
      size,
      [224, 224],
    ]),
    ['(224,)', size, 224],
    ['0,5', mean, 0.5],
    ['0,25; 0,5', scale, [0.25, 0.5]],
    ['0,5, 0,4, 0,3', mean, [0.5, 0.4, 0.3]],
    ['0.5,0.4,0.3', mean, [0.5, 0.4, 0.3]],
    ['0,0,0', mean, [0, 0, 0]],
    ['1,000', opSchemas.padOrTrim.shape.length, 1000],
    [' ', size, undefined],
  ] as [string, Schema, unknown][])('reads %j as people mean it', (text, schema, value) => {
    expect(parseValue(text, schema)).toEqual(value)
  })

  it('leaves a value that does not fit for validation to explain', () => {
    expect(parseValue('-3', size)).toBe(-3)
    expect(parseValue('large', size)).toBe('large')
  })
})
