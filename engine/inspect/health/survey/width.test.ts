import { expect, it } from 'vitest'
import { parseConfig } from '../../../config/parse.js'
import { openSource } from '../../../formats/open.js'
import { scratchFolder } from '../../../testing/environment.js'
import { findContent } from './content.js'
import scanChunk from './scan-task.js'
import { createSurvey, READ } from './survey.js'

const SEARCHES = ['find', 'findIndex', 'includes', 'indexOf', 'some', 'filter'] as const

/** The total length of the lists that `work` searches in this thread. Unlike its time, that is the same on every run. */
async function lengthSearched(work: () => Promise<void>): Promise<number> {
  const methods = Array.prototype as unknown as Record<string, (...args: unknown[]) => unknown>
  const originals = Object.fromEntries(SEARCHES.map((name) => [name, methods[name]]))
  let length = 0
  for (const name of SEARCHES) {
    methods[name] = function (this: unknown[], ...args) {
      length += this.length
      return originals[name].apply(this, args)
    }
  }
  await work().finally(() => Object.assign(methods, originals))
  return length
}

it('scans 10,000 columns without searching them for each cell', async () => {
  const [columns, rows] = [10_000, 3]
  const line = (cell: (column: number) => string): string => Array.from({ length: columns }, (_, at) => cell(at)).join()
  const lines = [line((at) => `c${at}`), ...Array.from({ length: rows }, (_, row) => line((at) => `${row}.${at}`))]
  const path = scratchFolder({ 'train.csv': lines.join('\n') })
  const { dataset, decode } = parseConfig({ version: 1, dataset: { path } })
  const [description] = Object.values((await openSource(dataset)).splits)
  const splits = [{ name: 'train', description, fields: description.fields, decode, tokenised: [] }]
  const searched = await lengthSearched(async () => {
    const survey = createSurvey(splits, await findContent(splits, {}))
    await scanChunk({ split: 0, start: 0, end: rows }, undefined, { splits, survey, exclude: new Set() })
    expect([...survey.states]).toEqual([READ, READ, READ])
  })
  expect(searched).toBeGreaterThan(columns)
  expect(searched).toBeLessThan(50 * columns * rows)
})
