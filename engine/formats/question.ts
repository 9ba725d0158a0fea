import type { DatasetConfig } from '../dataset/options.js'
import { BatchscopeError, toBatchscopeError, type Reading } from '../errors/errors.js'
import { formatCount, listOf, plural } from '../errors/wording.js'
import { ambiguousError } from '../storage/data-errors.js'
import type { Source } from './source.js'

/** A likely reading, as the keys to change in the `dataset` that was given. A `path` must be absolute. */
export interface Offer {
  title: string
  dataset: Partial<DatasetConfig>
}

type Open = (options: DatasetConfig) => Promise<Source>

const MOST_READINGS = 6
/** How many questions in a row one reading may answer. */
const MOST_QUESTIONS = 3

/** Stops at data that has several likely readings, likeliest first. `fix` is what to do if none of them is right. */
export function questionError(root: string, cause: string, offers: Offer[], fix: string): BatchscopeError {
  const { code, message, details } = ambiguousError(root, cause, fix)
  return new BatchscopeError(code, message, { ...details, readings: offers })
}

function summarise({ splits, classes }: Source): string {
  const sizes = Object.entries(splits).map(([split, { length }]) => `${split} ${formatCount(length)}`)
  const fields = new Set(Object.values(splits).flatMap((split) => split.fields.map(({ name }) => name)))
  const labels = classes.length > 0 ? `; ${plural(classes.length, 'class', 'classes')}: ${listOf(classes, 3)}` : ''
  return `${listOf(sizes)}; fields: ${listOf([...fields])}${labels}`
}

/** The offers that open. One that meets another question stands for each answer to that. */
async function* opened(offers: Reading[], given: DatasetConfig, open: Open, depth = 1): AsyncGenerator<Reading> {
  for (const { title, dataset: changes } of offers) {
    const options = { ...given, ...changes }
    try {
      const summary = summarise(await open(options))
      const said = Object.entries(options).filter(([key, value]) =>
        key === 'exclude' ? given[key].length : value !== undefined,
      )
      yield { title, dataset: Object.fromEntries(said), summary }
    } catch (thrown) {
      const { code, details } = toBatchscopeError(thrown)
      if (code === 'MACHINE_FAULT' || code === 'UNEXPECTED') throw thrown
      const further = depth < MOST_QUESTIONS ? (details.readings ?? []) : []
      const joined = further.map((next) => ({ ...next, title: `${title}. ${next.title}` }))
      yield* opened(joined, options, open, depth + 1)
    }
  }
}

/** Opens a dataset. If that raises a question, its offers are tried, and those that open become whole configs. */
export async function openOrAsk(options: DatasetConfig, open: Open): Promise<Source> {
  try {
    return await open(options)
  } catch (thrown) {
    const { code, message, details } = toBatchscopeError(thrown)
    const { readings: offers, ...where } = details
    if (!offers) throw thrown
    const readings: Reading[] = []
    for await (const reading of opened(offers, options, open)) {
      if (readings.push(reading) === MOST_READINGS) break
    }
    if (readings.length === 0) throw new BatchscopeError(code, message, where)
    const choices = readings.map(
      ({ title, summary, dataset }, at) =>
        `${at + 1}. ${title} (${summary})\n   ${JSON.stringify({ version: 1, dataset })}`,
    )
    const listed = `${message}\n\nLikely readings, each with its loader.json:\n${choices.join('\n')}`
    throw new BatchscopeError(code, listed, { ...where, readings })
  }
}
