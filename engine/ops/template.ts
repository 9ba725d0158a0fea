import { call, dictionary } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { isFloatAt } from '../dataset/as-written.js'
import type { Field, Value } from '../dataset/sample.js'
import { Tensor } from '../tensor/tensor.js'
import { describeValue } from './pipeline/describe-value.js'
import { defineOp, opError } from './pipeline/op.js'
import { pythonFloat } from './text/python-text.js'

const PLACEHOLDER = /\{\{|\}\}|\{([^{}]+)\}/g

type Parts = Partial<Record<'system' | 'text' | 'completion', string>>

/** `answers.text.0` is a column's name, or else a way into the column `answers`. */
function locate(placeholder: string, fields: readonly Field[]): string[] {
  return fields.some(({ name }) => name === placeholder) ? [placeholder] : placeholder.split('.')
}

function placeholdersIn({ system, text, completion }: Parts): string[] {
  return [system, text, completion].flatMap((part = '') =>
    [...part.matchAll(PLACEHOLDER)].flatMap((match) => match.at(1) ?? []),
  )
}

function isFloat({ dtype }: Field): boolean {
  return dtype?.includes('float') === true
}

function spell(value: Value, column: Field, placeholder: string): string {
  if (typeof value === 'string') return value
  if (typeof value === 'boolean') return value ? 'True' : 'False'
  if (typeof value === 'object') {
    const fix =
      value === null ? 'Set "dataset.fill", or exclude the sample.' : `Name a part of it, as {${placeholder}.0} does.`
    throw opError(`{${placeholder}} is ${describeValue(value)}.\n${fix}`)
  }
  const named = column.kind === 'label' ? column.classes?.[Number(value)] : undefined
  return named ?? (isFloat(column) || !Number.isInteger(Number(value)) ? pythonFloat(Number(value)) : String(value))
}

function filler(part: string, columns: readonly Field[]): (sample: Record<string, unknown>) => Value {
  const find = (placeholder: string, sample: Record<string, unknown>): [Value, Field] => {
    const [name, ...keys] = locate(placeholder, columns)
    let column = columns.find((one) => one.name === name)!
    const value = [name, ...keys].reduce((outer: unknown, key): unknown => {
      const members = (outer instanceof Tensor ? outer.toArray() : outer) as Record<string, unknown> | null
      if (typeof members !== 'object' || !members || !Object.hasOwn(members, key)) return null
      if (isFloatAt(members, Array.isArray(members) ? Number(key) : key)) column = { ...column, dtype: 'float64' }
      return members[key]
    }, sample)
    return [(value ?? null) as Value, column]
  }
  const alone = /^\{([^{}]+)\}$/.exec(part)?.[1]
  return (sample) => {
    // A column of messages goes on to the chat template as it is.
    const [whole] = alone === undefined ? [] : find(alone, sample)
    if (Array.isArray(whole)) return whole
    return part.replace(PLACEHOLDER, (written, placeholder?: string) =>
      placeholder === undefined ? written[0] : spell(...find(placeholder, sample), placeholder),
    )
  }
}

export const template = defineOp({
  schema: ({ z }) =>
    z.strictObject({
      op: z.literal('template'),
      text: z.string().describe('The text or prompt, with columns in braces, such as "Question: {question}".'),
      completion: z.string().optional().describe('What follows the prompt, and is trained on.'),
      system: z.string().optional().describe('For a chat template: the system message.'),
    }),
  takes: 'words',
  makes: true,
  columns: (config, fields) => placeholdersIn(config).map((placeholder) => locate(placeholder, fields)[0]),
  output({ system, completion }, { name, columns = [] }) {
    const media = columns.find(({ kind }) => kind === 'image' || kind === 'audio' || kind === 'bytes')
    if (media) throw opError(`"${media.name}" is of kind ${media.kind}.\nUse columns of text or numbers.`)
    return system === undefined && completion === undefined
      ? { name, kind: 'text', dtype: 'string', shape: [], columns }
      : { name, kind: 'json', dtype: null, shape: [], columns, isPrompted: system === undefined }
  },
  create({ system, text, completion }, { columns = [] }) {
    const parts = Object.entries({ system, prompt: text, completion }).flatMap(([name, part]) =>
      part === undefined ? [] : [[name, filler(part, columns)] as const],
    )
    return (_, { sample }) =>
      parts.length === 1 ? parts[0][1](sample) : Object.fromEntries(parts.map(([name, fill]) => [name, fill(sample)]))
  },
  torch({ text, completion, system }, { columns = [] }) {
    const named = columns.flatMap(({ name, kind, classes }) =>
      kind === 'label' && classes ? [[name, classes] as const] : [],
    )
    const floats = columns.filter(isFloat).map(({ name }) => name)
    return {
      on: 'value',
      code: call('texts.Template', [text], {
        completion,
        system,
        columns: columns.map(({ name }) => name),
        floats: unless(floats, []),
        classes: named.length > 0 ? dictionary(named) : undefined,
      }),
    }
  },
  start: (field) => ({ text: field ? `{${field.name}}` : '' }),
})
