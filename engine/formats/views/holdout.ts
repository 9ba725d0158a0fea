import type { DatasetDescription } from '../../dataset/description.js'
import { labelOf } from '../../dataset/label.js'
import type { Field } from '../../dataset/sample.js'
import type { Holdout } from '../../dataset/split-options.js'
import { percent, plural } from '../../errors/wording.js'
import { identity } from '../../sampling/generator.js'
import { sampleSeed } from '../../sampling/seed.js'
import { derivedIn } from '../derived/reader.js'
import { DEFAULT_SPLIT } from '../splits.js'
import { tableLayoutOf } from '../table/layout.js'
import { invalidSetting } from '../table/plan.js'
import { textChecksum } from './checksum.js'
import { ascending, drawGroups, keptOf, type Population } from './draw.js'
import { checksumOf, fieldFor, textOf, visitValues, type Reading } from './values.js'

/** A split this many times smaller or larger than its share is not what was asked for. */
const WORST_MISS = 2

function stratumOf({ stratify, group }: Holdout, description: DatasetDescription): Field | undefined {
  if (typeof stratify === 'string') return fieldFor('holdout.stratify', stratify, description)
  if (stratify !== undefined) return undefined
  const others = description.fields.filter(({ name }) => name !== group)
  return labelOf(others.filter(({ name }) => name === 'label')) ?? labelOf(others)
}

/**
 * A row's number changes when one is added above it, so a table's rows go by their first plain column, which is most
 * often an id, a path or the text. The description that is returned reads that column as it is stored.
 */
function namingColumn(description: DatasetDescription, stratum?: string): [DatasetDescription, Field?] {
  const derived = derivedIn(description)
  if (derived) {
    const [base, field] = namingColumn(derived.base, stratum && (derived.renamed.get(stratum) ?? stratum))
    if (!field) return [description]
    // A field that the config makes may have taken the column's name, and none can take this one.
    const renamed = new Map(derived.renamed).set('', field.name)
    return [
      { ...description, state: { ...derived, base, renamed } },
      { ...field, name: '' },
    ]
  }
  const table = tableLayoutOf(description)
  const at = table?.columns.findIndex(({ field }) => /^(text|number)$/.test(field.kind) && field.name !== stratum)
  if (!table || at === undefined || at < 0) return [description]
  const { cast, labels, fill, ...stored } = table.columns[at]
  const state = { ...(description.state as object), table: { ...table, columns: table.columns.with(at, stored) } }
  return [{ ...description, state }, stored.field]
}

/** Numbers texts in the order in which they come, and gives each a ticket. */
class Numbering {
  private readonly numbers = new Map<string, number>()

  numberOf(text: string): number {
    return this.numbers.get(text) ?? this.numbers.set(text, this.numbers.size).size - 1
  }

  tickets(seed: number): Uint32Array {
    return Uint32Array.from(this.numbers.keys(), (text) => sampleSeed(seed, 0, textChecksum(text), 0))
  }
}

/** Samples with one name, such as rows that start alike, are told apart by their order. */
function sampleTickets(names: Uint32Array, seed: number): Uint32Array {
  const tickets = new Uint32Array(names.length)
  for (let at = 0; at < names.length; at++) tickets[at] = sampleSeed(seed, 0, names[at], 0)
  const { sorted, order } = ascending(names)
  for (let at = 1, repeat = 0; at < sorted.length; at++) {
    repeat = sorted[at] === sorted[at - 1] ? repeat + 1 : 0
    if (repeat > 0) tickets[order[at]] = sampleSeed(seed, 0, sorted[at], repeat)
  }
  return tickets
}

async function readPopulation(holdout: Holdout, stratum: Field | undefined, reading: Reading): Promise<Population> {
  const { group, seed } = holdout
  const [description, naming] =
    group === undefined
      ? namingColumn(reading.description, stratum?.name)
      : [reading.description, fieldFor('holdout.group', group, reading.description)]
  const { length } = reading.indices
  const [classOf, names] = [new Uint32Array(length), new Uint32Array(length)]
  const [classes, groups] = [new Numbering(), new Numbering()]
  const fields = [stratum, naming].filter((field) => field !== undefined)
  let at = 0
  await visitValues({ ...reading, description }, fields, (values, key) => {
    const name = values[values.length - 1]
    classOf[at] = classes.numberOf(stratum ? textOf(values[0], stratum) : '')
    if (!naming) names[at] = textChecksum(key().normalize())
    else names[at] = group === undefined ? checksumOf(name, naming) : groups.numberOf(textOf(name, naming))
    at++
  })
  const classTickets = classes.tickets(seed)
  if (group !== undefined) return { classOf, classTickets, groupOf: names, groupTickets: groups.tickets(seed) }
  return { classOf, classTickets, groupOf: identity(length), groupTickets: sampleTickets(names, seed) }
}

function describeMiss({ group }: Holdout, stratum: Field | undefined, population: Population): string {
  const { classOf, classTickets, groupTickets } = population
  const facts = [
    plural(classOf.length, 'sample'),
    ...(group === undefined ? [] : [`in ${plural(groupTickets.length, 'group')} by "${group}"`]),
    ...(stratum ? [`and keeps some of each of the ${plural(classTickets.length, 'value')} of "${stratum.name}"`] : []),
  ]
  const fixes = ['change the share', ...(group === undefined ? [] : ['"group"'])].join(' or ')
  return `train has ${facts.join(' ')}.\n${stratum ? 'Set "stratify" to false, or' : 'Add samples, or'} ${fixes}.`
}

/** The samples of each held-out split, and those that are left in train. */
export async function holdOut(
  holdout: Holdout,
  reading: Reading,
  warn: (message: string) => void,
): Promise<Map<string, Uint32Array>> {
  const stratum = stratumOf(holdout, reading.description)
  const population = await readPopulation(holdout, stratum, reading)
  const parts = drawGroups(population, Object.values(holdout.splits))
  const { indices } = reading
  const samplesOf = (part: number): Uint32Array => keptOf(indices, (at) => parts[population.groupOf[at]] === part)
  const held = Object.entries(holdout.splits).map(([split, share], part) => {
    const samples = samplesOf(part)
    const setting = `holdout.splits.${split}`
    if (samples.length === 0) {
      throw invalidSetting(setting, `would have no samples: ${describeMiss(holdout, stratum, population)}`)
    }
    const ratio = samples.length / Math.max(1, share * indices.length)
    if (ratio > WORST_MISS || ratio < 1 / WORST_MISS) {
      const got = percent(samples.length / indices.length)
      const reason = describeMiss(holdout, stratum, population).replace('\n', ' ')
      warn(`Split "${split}" has ${got} of the samples, and not ${percent(share)}: ${reason}`)
    }
    return [split, samples] as const
  })
  return new Map([[DEFAULT_SPLIT, samplesOf(-1)], ...held])
}
