import { noteSpelling, spellingOf } from '../../dataset/as-written.js'
import type { Message } from './types.js'

/** ShareGPT's names. */
const ROLES = new Map([
  ['human', 'user'],
  ['gpt', 'assistant'],
])

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** A table gives each message every member that any has, and templates ask whether one is there. */
function messageOf(value: unknown): Message | undefined {
  if (!isObject(value)) return undefined
  const { from, value: content, ...others } = value
  const own = typeof from === 'string' && !value.role ? { ...others, role: ROLES.get(from) ?? from, content } : value
  if (typeof own.role !== 'string') return undefined
  const members = Object.entries(own).filter(([name, inner]) => inner !== null || name === 'content')
  return noteSpelling(Object.fromEntries(members) as Message, spellingOf(value))
}

/** Nested values for showing and comparing: parsed where a table holds them as text, and with no 64-bit integers. */
export function plainJson(value: unknown): unknown {
  const plain = (inner: unknown): unknown => {
    if (typeof inner === 'bigint') return Number(inner)
    if (Array.isArray(inner)) return inner.map(plain)
    return isObject(inner) ? Object.fromEntries(Object.entries(inner).map(([name, one]) => [name, plain(one)])) : inner
  }
  if (typeof value !== 'string') return plain(value)
  try {
    return JSON.parse(value)
  } catch {
    return value
  }
}

/** Undefined for a value that is no list of messages. */
export function messagesIn(value: unknown): Message[] | undefined {
  const mayBeOne = typeof value === 'string' ? /^\s*\[\s*\{/.test(value) : Array.isArray(value) && isObject(value[0])
  return mayBeOne ? messagesOf(plainJson(value)) : undefined
}

function messagesOf(list: unknown): Message[] | undefined {
  if (!Array.isArray(list)) return undefined
  const messages = list.map(messageOf)
  // A film's cast has roles too.
  return messages.every((message) => message !== undefined) && messages.some(({ content }) => content !== undefined)
    ? messages
    : undefined
}

/** The messages of a column, or of the parts that a `template` op made, with their values as they were written. */
export function conversationOf(value: unknown): Message[] | undefined {
  if (!isObject(value) || !('prompt' in value)) return messagesOf(value)
  const parts = { system: value.system || undefined, user: value.prompt, assistant: value.completion }
  return messagesOf(
    Object.entries(parts).flatMap(([role, content]): unknown =>
      content === undefined ? [] : Array.isArray(content) ? content : { role, content },
    ),
  )
}

/** Gemma's data calls the assistant "model". */
export function isAssistant({ role }: Message): boolean {
  return role === 'assistant' || role === 'model'
}
