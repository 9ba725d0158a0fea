import { createHash } from 'node:crypto'
import type { Field, Value } from '../../dataset/sample.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import { opFor } from '../../ops/registry.js'
import { isAssistant, messagesIn, plainJson } from '../../ops/text/conversation.js'

const ASKS = /^(prompt|question|instruction|problem|query)$/i
/** Samples with one question differ where these do. */
const QUALIFIES = /^(input|context|passage|choices|options)$/i

/** The columns of a template's prompt, or else those that are named as one. None where a picture or sound is asked about. */
export function promptColumns(fields: readonly Field[], plans: readonly FieldPlan[]): string[] | undefined {
  if (fields.some(({ kind }) => kind === 'image' || kind === 'audio')) return undefined
  for (const { config } of plans.flatMap(({ ops }) => ops)) {
    if (config.op === 'template' && config.completion !== undefined)
      return opFor(config).columns!({ text: config.text }, fields)
  }
  const names = fields.map(({ name }) => name)
  if (names.some((name) => ASKS.test(name))) return names.filter((name) => ASKS.test(name) || QUALIFIES.test(name))
  return fields.some(({ kind }) => kind === 'json' || kind === 'text') ? [] : undefined
}

/** What the user says before the first answer. */
function askedIn(value: Value | undefined): unknown[] | undefined {
  const messages = messagesIn(value)
  const first = messages?.findIndex(({ role }) => role === 'user') ?? -1
  if (first < 0) return undefined
  const answer = messages!.findIndex((message, at) => at > first && isAssistant(message))
  return messages!.slice(first, answer < 0 ? undefined : answer).map(({ content }) => content)
}

function normalised(part: unknown): string {
  const text = typeof part === 'string' ? part : JSON.stringify(plainJson(part ?? ''))
  return text.normalize().toLowerCase().replace(/\s+/g, ' ').trim()
}

/** A hash of a sample's prompt, whatever its case and spacing: of its `columns`, or else of a conversation. 0 for none. */
export function promptHash(values: ReadonlyMap<string, { value?: Value }>, columns: readonly string[]): number {
  let parts = columns
    .toSorted()
    .flatMap((name): unknown[] => askedIn(values.get(name)?.value) ?? [values.get(name)?.value ?? ''])
  if (columns.length === 0)
    for (const { value } of values.values()) if (parts.length === 0) parts = askedIn(value) ?? []
  const texts = parts.map(normalised).filter(Boolean)
  return texts.length > 0 ? createHash('sha1').update(JSON.stringify(texts)).digest().readUIntLE(0, 6) : 0
}
