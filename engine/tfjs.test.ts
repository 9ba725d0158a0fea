import '@tensorflow/tfjs-backend-cpu'
import * as tf from '@tensorflow/tfjs-core'
import { expect, it } from 'vitest'
import { Tensor, TensorDataset } from './index.js'
import { loaderOf } from './loader/testing/loaders.js'
import { toTfBatch, toTfTensor } from './tfjs.js'

it('gives TensorFlow.js tensors that outlast a lent batch', async () => {
  const dataset = new TensorDataset({
    x: Tensor.from('float32', [...Array(40).keys()], [20, 2]),
    on: Tensor.zeros('bool', [20]),
  })
  const batches = []
  for await (const batch of loaderOf(dataset, { batchSize: 2, prefetch: 1, reuseBuffers: true }))
    batches.push(toTfBatch(batch))
  const { x, on, __index__ } = batches[0] as Record<string, tf.Tensor>
  expect([x.dtype, on.dtype, __index__.dtype]).toEqual(['float32', 'bool', 'int32'])
  expect(await tf.matMul(x, x).array()).toEqual([
    [2, 3],
    [6, 11],
  ])
  tf.dispose(batches as tf.TensorContainer)
  expect(tf.memory().numTensors).toBe(1)
})

it('refuses an integer that int32 cannot hold', () => {
  expect(() => toTfTensor(Tensor.from('int64', [2n ** 31n]))).toThrow(/2147483648 does not fit int32/)
})
