import { expect, it } from 'vitest'
import { labelOf } from './schema-tools.js'

it('labels a key by its place, where two settings share it', () => {
  expect(labelOf('splits', 'val', 'decode', 'indices')).toBe('Mask fields')
  expect(labelOf('dataset', 'indices')).toBe('Samples kept')
  expect(labelOf('transforms', 'image', 0, 'padIfNeeded')).toBe('Pad if needed')
})
