import path from 'node:path'
import { expect, it } from 'vitest'
import { failureOf, open } from '../formats/testing/datasets.js'
import { scratchFolder } from '../testing/environment.js'
import { readConfigFile } from './file.js'

const read = (dataset: string) =>
  readConfigFile(path.join(scratchFolder({ 'a.json': `{"version": 1, "dataset": {${dataset}}}` }), 'a.json'))

it.each([
  String.raw`"path": "C:\Users\me"`,
  String.raw`"path": "D:\users"`,
  String.raw`"path": "C:\temp\new"`,
  String.raw`"path": "data\"`,
  String.raw`"path": ".", "files": {"train": ["data\train.csv"]}`,
  String.raw`"path": ".", "media": {"image": "data\train/{id}.jpg"}`,
])('advises on the backslashes of %s', async (dataset) => {
  expect(await failureOf(read(dataset))).toMatch(/^CONFIG_INVALID .*\n.*double each backslash/)
})

it('leaves other escapes and other mistakes alone', async () => {
  expect((await read(String.raw`"path": "a", "delimiter": "\t"`)).dataset.delimiter).toBe('\t')
  expect(await failureOf(read(String.raw`"path": "a\\U",`))).toMatch(/trailing commas/)
})

it.skipIf(path.sep !== '/')('says so where a well-written Windows path is used elsewhere', async () => {
  const { dataset } = await read(String.raw`"path": "C:\\Users\\me"`)
  expect(await failureOf(open(dataset.path))).toMatch(/^PATH_NOT_FOUND .*\nIt looks like a Windows path/)
})
