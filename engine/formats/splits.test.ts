import { expect, it } from 'vitest'
import { splitInName, splitsOfKeys } from './splits.js'

it.each([
  [
    ['train.csv', 'Valid_2.csv', 'mnist_test.csv'],
    ['train', 'valid', 'test'],
  ],
  [
    ['contest.csv', 'trains.csv', 'interval.csv', 'train_and_test.csv'],
    [undefined, undefined, undefined, undefined],
  ],
  [
    ['test/train-stations.csv', 'split=train/part-0.parquet'],
    ['test', 'train'],
  ],
  [
    ['data/train_sft-00000-of-00001.parquet', 'data/train_gen-00000-of-00001.parquet'],
    ['train_sft', 'train_gen'],
  ],
  [
    ['train/data-00000-of-00001.arrow', 'extra/data-00000-of-00001.arrow'],
    ['train', 'extra'],
  ],
  [
    ['corpus-00000-of-00002.parquet', 'corpus-00001-of-00002.parquet'],
    [undefined, undefined],
  ],
  [
    ['t10k-images-idx3-ubyte.gz', 'c4-validation.00000-of-00008.json.gz'],
    ['test', 'validation'],
  ],
])('finds the splits of %j', (keys, splits) => expect(splitsOfKeys(keys)).toEqual(splits))

it.each([
  ['x_train', 'x'],
  ['train_images', 'images'],
  ['kmnist-train-imgs', 'kmnist-imgs'],
  ['train', ''],
])('takes the split out of %s', (name, rest) => expect(splitInName(name)).toEqual({ split: 'train', rest }))
