import { expect, it } from 'vitest'
import { readConfigFile } from '../../config/file.js'
import type { BatchscopeError } from '../../errors/errors.js'
import { withOpsNumbered } from '../../errors/op-numbers.js'
import { workload } from '../../tune/testing/workloads.js'
import { openBatchLoader } from '../open.js'

const transforms = { image: [{ op: 'randomHorizontalFlip' }, { op: 'padOrTrim', length: 2, axis: 5 }] }

it.each([
  ['train', { transforms }, /op 2 of "image" in train \("transforms.image\[1\]"\)/],
  ['test', { splits: { test: { transforms } } }, /op 2 of "image" in test \("splits.test.transforms.image\[1\]"\)/],
  ['test', { transforms }, /op 1 of "image" in test.*derived from training's/s],
])('says which op of %s does not fit, and where it is written', async (split, settings, wording) => {
  const opening = openBatchLoader(await readConfigFile(workload(2, settings)), { split })
  const { message, details } = (await opening.catch((error: unknown) => error)) as BatchscopeError
  expect(withOpsNumbered(message, { split: details.split, keepsPath: true })).toMatch(wording)
})
