import type { DatasetDescription } from '../../../dataset/description.js'
import { labelOf } from '../../../dataset/label.js'
import { isMask, wordsOf, type Field } from '../../../dataset/sample.js'
import { runTask, type WorkOptions } from '../../../runtime/task.js'
import { isDType, isFloat } from '../../../tensor/dtype.js'
import type { ScannedSplit } from './survey.js'

const IDENTIFIERS_TASK = new URL('./identifiers-task.js', import.meta.url)
const ROW_NUMBER_NAME = /^(id|idx|index|level_0|unnamed: \d+(\.\d+)*|__\w+__)$/i
const NUMBERED_COLUMN = /^column_\d+$/
const IDENTIFIER_WORD = /^(\w*id|idx|index|key|no|nr|num|number|row|rownames?|serial)$/

export interface IdentifierSearch {
  descriptions: DatasetDescription[]
  /** The content that those splits share, and the part of it that may only tell rows apart. */
  fields: Field[]
  candidates: Field[]
}

export function namedAsIdentifier(name: string): boolean {
  const words = wordsOf(name)
  return words[0] === 'id' || IDENTIFIER_WORD.test(words.at(-1) ?? '')
}

const isMedia = ({ kind }: Field): boolean => kind === 'image' || kind === 'audio'

function inputsOf({ description, fields, decode }: ScannedSplit): Field[] {
  const label = labelOf(fields)
  const inputs = fields.filter((field) => field !== label && !isMask(field, decode))
  if (inputs.some(isMedia)) return inputs.filter(isMedia)
  // pandas leaves the header of its index empty, and such a column is numbered.
  const firstNamed = description.fields.findIndex(({ name }) => !NUMBERED_COLUMN.test(name))
  const index = description.fields.slice(0, Math.max(0, firstNamed))
  return inputs.filter((field) => !ROW_NUMBER_NAME.test(field.name) && !index.includes(field))
}

/** A column that only some splits have, as train has the target, would hide every leak between them. */
function sharedInputs(inputs: Field[][]): Field[] | undefined {
  const names = inputs.map((fields) => new Set(fields.map(({ name }) => name)))
  const shared = inputs[0].filter(({ name }) => names.every((own) => own.has(name)))
  return shared.length > 0 && names.every(({ size }) => 2 * shared.length >= size) ? shared : undefined
}

async function withoutIdentifiers(splits: ScannedSplit[], fields: Field[], work: WorkOptions): Promise<string[]> {
  const candidates = fields.filter(({ name, kind, dtype }, at) => {
    const whole = kind === 'number' && isDType(dtype) && !isFloat(dtype)
    return namedAsIdentifier(name) ? whole || kind === 'text' : whole && at === 0
  })
  const search = { descriptions: splits.map(({ description }) => description), fields, candidates }
  const identifiers =
    candidates.length > 0 && fields.length > 1
      ? await runTask<IdentifierSearch, string[]>(IDENTIFIERS_TASK, search, work)
      : []
  return fields.map(({ name }) => name).filter((name) => !identifiers.includes(name))
}

/** For each split, the fields that make two samples the same. */
export async function findContent(splits: ScannedSplit[], work: WorkOptions): Promise<string[][]> {
  const inputs = splits.map(inputsOf)
  const shared = splits.length > 0 && !inputs.flat().some(isMedia) && sharedInputs(inputs)
  if (!shared) return Promise.all(splits.map((split, at) => withoutIdentifiers([split], inputs[at], work)))
  const content = await withoutIdentifiers(splits, shared, work)
  return splits.map(() => content)
}
