import { messagesIn } from '../../ops/text/conversation.js'
import type { Message } from '../../ops/text/types.js'
import type { Turn } from '../preview/preview-types.js'

/** A list of parts, as multimodal chats have, shows its text and names the rest. */
function textOf({ content }: Message): string {
  if (!Array.isArray(content)) return typeof content === 'string' ? content : content ? JSON.stringify(content) : ''
  const parts = content as ({ text?: unknown; type?: unknown } | string | null)[]
  return parts
    .map((part) =>
      typeof part === 'string' ? part : typeof part?.text === 'string' ? part.text : `[${String(part?.type)}]`,
    )
    .join('\n')
}

/** The turns of a conversation, with `most` characters in all. Undefined for any other value. */
export function turnsOf(value: unknown, most: number): { turns: Turn[]; clipped: boolean } | undefined {
  const messages = messagesIn(value)
  if (!messages) return undefined
  const turns: Turn[] = []
  let left = most
  const taken = (text: string): string => {
    const kept = text.slice(0, Math.max(0, left)).replace(/[\ud800-\udbff]$/, '')
    left -= text.length
    return kept
  }
  for (const message of messages) {
    if (left <= 0) return { turns, clipped: true }
    const { role, content, ...others } = message
    const [shownRole, text] = [taken(role), taken(textOf(message))]
    const rest = Object.entries(others).map(([name, inner]) => `${name}: ${JSON.stringify(inner)}`)
    turns.push({ role: shownRole, text, others: taken(rest.join('\n')) })
  }
  return { turns, clipped: left < 0 }
}
