import { mkdirSync, rmSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { python, realData, runTorch, scratchFolder } from '../../testing/environment.js'
import { failureOf, keysOf, lengthsOf, open, samplesOf, selfNamed } from '../testing/datasets.js'

const folderOf = (...names: string[]) => scratchFolder(selfNamed(...names))

describe('splits and classes', () => {
  it('numbers classes once for all splits', async () => {
    const source = await open(folderOf('test/dog/3.png', 'train/cat/1.jpg', 'train/dog/2.JPEG', 'val/ant/4.webp'))
    expect(source.classes).toEqual(['ant', 'cat', 'dog'])
    expect(Object.entries(source.folders!)).toEqual([
      ['train', 'train'],
      ['val', 'val'],
      ['test', 'test'],
    ])
    expect(await samplesOf(source, 'test')).toEqual([{ image: 'test/dog/3.png', label: 2 }])
    expect(source.warnings[0]).toMatch('Split "train" has no samples of 1 class: ant')
  })

  it.each([
    [['1.jpg', '2.jpg'], { train: 2 }, []],
    [['train/1.jpg', 'test/2.jpg'], { train: 1, test: 1 }, []],
    [['bus/1.jpg', 'train/2.jpg'], { train: 2 }, ['bus', 'train']],
    [['freight_train/1.jpg', 'steam_train/2.jpg'], { train: 2 }, ['freight_train', 'steam_train']],
    [['seg_train/a/1.jpg', 'seg_test/b/2.jpg'], { train: 1, test: 1 }, ['a', 'b']],
    [['Training/a/1.jpg', 'validation/b/2.jpg', 'docs/img/3.png'], { train: 1, validation: 1 }, ['a', 'b']],
    [['wrapper/train/a/1.jpg', 'wrapper/valid/b/2.jpg'], { train: 1, valid: 1 }, ['a', 'b']],
    [['seg_train/seg_train/a/1.jpg', 'seg_test/seg_test/b/2.jpg'], { train: 1, test: 1 }, ['a', 'b']],
    [['train/n1/images/1.jpg', 'train/n2/images/2.jpg', 'val/images/3.jpg'], { train: 2, val: 1 }, ['n1', 'n2']],
    [['train/train/1.jpg', 'test/test/2.jpg'], { train: 1, test: 1 }, []],
    [['train/train/1.jpg', 'val/bus/2.jpg', 'val/train/3.jpg'], { train: 1, val: 2 }, ['bus', 'train']],
    [['no/1.wav', 'yes/2.WAV'], { train: 2 }, ['no', 'yes']],
  ])('lays out %j', async (names, lengths, classes) => {
    const source = await open(folderOf(...names))
    expect([lengthsOf(source), source.classes]).toEqual([lengths, classes])
  })

  it('says when it looks through a folder', async () => {
    const { warnings } = await open(
      folderOf('train/train/a/1.jpg', 'train/train/b/1.jpg', 'test/a/2.jpg', 'test/b/2.jpg'),
    )
    expect(warnings).toEqual([expect.stringContaining('"train" holds all of split "train"')])
  })

  it.each([
    [['images/1.jpg', 'masks/2.png'], /look like pairs/, ['images', 'masks']],
    [['train_images/1.jpg', 'train_masks/2.png'], /look like pairs/, ['train_images', 'train_masks']],
    [['pets/cat/1.jpg', 'pets/dog/2.jpg'], /"pets" would be the only class/, ['pets']],
    [['cat/1.jpg', 'dog/2.jpg', 'test/3.jpg'], /"test" is named like a split/, ['cat', 'dog', 'test']],
    [['train/1.jpg', 'unlabeled/2.jpg'], /"train" is named like a split/, ['train', 'unlabeled']],
    [['1.jpg', '2.jpg', 'thumbnails/1.jpg'], /most of its files lie beside/, ['thumbnails']],
  ])('refuses %j until the classes are listed', async (names, cause, classes) => {
    const folder = folderOf(...names)
    await expect(open(folder)).rejects.toThrow(cause)
    await expect(open(folder)).rejects.toThrow('dataset.classes')
    expect((await open(folder, { classes })).classes).toEqual(classes)
  })

  it('refuses splits inside classes until a pattern chooses', async () => {
    const folder = folderOf('a/train/1.jpg', 'a/test/2.jpg', 'b/train/3.jpg')
    await expect(open(folder)).rejects.toThrow(/would be mixed into train: a.test.2/)
    expect(await samplesOf(await open(`${folder}/*/train`))).toEqual([
      { image: 'a/train/1.jpg', label: 0 },
      { image: 'b/train/3.jpg', label: 1 },
    ])
    expect(lengthsOf(await open(`${folder}/*`))).toEqual({ train: 3 })
  })

  it('never leaves out what may be the training data', async () => {
    const folder = folderOf('learn/a/1.jpg', 'val/a/2.jpg', 'test/a/3.jpg')
    await expect(open(folder)).rejects.toThrow(/no "train" split, and learn would be left out/)
  })

  it('gives a flat split no label', async () => {
    const source = await open(folderOf('train/a/1.jpg', 'train/b/1.jpg', 'test/2.jpg'))
    expect(await samplesOf(source, 'test')).toEqual([{ image: 'test/2.jpg' }])
    expect(source.warnings).toEqual([expect.stringContaining('"test" has no class folders')])
  })

  it('leaves out and counts what is hidden or loose, and keeps the label of an empty class', async () => {
    const folder = folderOf(
      '.ipynb_checkpoints/1.jpg',
      '__MACOSX/b/2.jpg',
      'b/._3.jpg',
      'b/.4.jpg',
      'b/5.jpg',
      'c/7.jpg',
      '6.jpg',
    )
    mkdirSync(path.join(folder, 'a'))
    const source = await open(folder)
    expect(await samplesOf(source)).toEqual([
      { image: 'b/.4.jpg', label: 1 },
      { image: 'b/5.jpg', label: 1 },
      { image: 'c/7.jpg', label: 2 },
    ])
    expect(source.warnings).toEqual([
      'Left out 3 hidden files and folders: .ipynb_checkpoints, __MACOSX, b/._3.jpg.',
      'Left out 1 file that is in no class folder: 6.jpg.',
      expect.stringContaining('no samples of 1 class: a'),
    ])
  })
})

describe('numeric class folders', () => {
  const folder = folderOf('1/a.jpg', '2/b.jpg', '10/c.jpg')
  const labels = async (classes?: string[] | Record<string, number>) => {
    const source = await open(folder, { classes })
    return [(await samplesOf(source)).map(({ label }) => label), source.warnings]
  }

  it('sort as text, with a warning', async () => {
    expect(await labels()).toEqual([[0, 1, 2], [expect.stringContaining('"10" is label 1 and "2" is label 2')]])
  })

  it('follow a list or a map, in the same sample order', async () => {
    expect(await labels(['1', '2', '3', '10'])).toEqual([[0, 3, 1], []])
    expect(await labels({ 1: 1, 2: 2, 10: 10 })).toEqual([[1, 10, 2], []])
    expect((await open(folder, { classes: { 1: 0, 2: 0, 10: 2 } })).classes).toEqual(['1, 2', '(1)', '10'])
  })

  it('must all be in the list, once', async () => {
    expect(await failureOf(labels(['1', '2']))).toMatch('CONFIG_INVALID "dataset.classes" lacks "10"')
    expect(await failureOf(labels(['1', '2', '10', '1']))).toMatch('lists "1" twice')
  })
})

it('names a photo that vanished', async () => {
  const folder = folderOf('a/1.jpg', 'a/2.jpg', 'b/3.jpg')
  const source = await open(folder)
  rmSync(path.join(folder, 'a/1.jpg'))
  expect(await failureOf(samplesOf(source))).toMatch(/^PATH_NOT_FOUND Cannot find .*a\/1\.jpg/)
})

it.skipIf(!python || !realData)('gives the samples and labels of torchvision, in its order', async () => {
  const odd = folderOf(
    ...[
      'a/z.jpg',
      'a/B.PNG',
      'a/10.jpg',
      'a/9.jpg',
      'a/x/1.bmp',
      'a/x/y/2.tif',
      'a/x-1/3.ppm',
      'a/x.y/4.pgm',
      'a/n.txt',
    ],
    ...['a-b/1.jpg', 'a b/1.webp', 'Z/1.tiff', '😀/1.jpg', '\uff5e/😀.jpg', '\uff5e/\uff5e.jpg', 'é/.dot.jpeg'],
  )
  symlinkSync('a/x', path.join(odd, 'linked'))
  const roots = [odd, path.join(realData, 'flowers')]
  const script = `
import json, os, sys
from torchvision.datasets import ImageFolder
folders = [ImageFolder(root) for root in sys.argv[1:]]
print(json.dumps([[f.classes, [os.path.relpath(p, f.root) for p, _ in f.samples], f.targets] for f in folders]))`
  const ours = []
  for (const root of roots) {
    const source = await open(root)
    ours.push([source.classes, await keysOf(source), (await samplesOf(source)).map(({ label }) => label)])
  }
  expect(ours).toEqual(JSON.parse(runTorch(script, roots)))
})
