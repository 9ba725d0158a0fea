import { expect, it } from 'vitest'
import { parseSettings } from '../../config/parse.js'
import { pipelineDigest, tuningOf } from './tuning.js'

it('holds a measurement on PyTorch only for the pipeline that it was made on', () => {
  const values = { numWorkers: 3, prefetchFactor: 2 }
  const pytorch = { ...values, measured: { stepMs: 50, pipeline: pipelineDigest(parseSettings({})) } }
  const after = (changes: object) => tuningOf(parseSettings({ pytorch, ...changes }))
  expect(after({ workers: 9, cache: 'decoded', seed: 4 })).toBe('measured')
  expect(after({ batchSize: 128 })).toBe('outdated')
  expect(after({ transforms: { image: [{ op: 'resize', size: 8 }] } })).toBe('outdated')
  expect(after({ pytorch: values })).toBe('given')
  expect(after({ pytorch: undefined })).toBe('none')
})
