import type { ReactNode } from 'react'
import type { Turn } from '../../../engine/inspect/preview/preview-types.js'
import './text.css'

export function Conversation({ name, turns, clipped }: { name: string; turns: Turn[]; clipped: boolean }): ReactNode {
  return (
    <ol className="conversation" aria-label={`Conversation in ${name}`}>
      {turns.map(({ role, text, others }, at) => (
        <li key={at} data-role={role}>
          <span className="conversation-role">{role}</span>
          {(text || !others) && <bdi className={text ? undefined : 'missing-value'}>{text || 'empty'}</bdi>}
          {others && <code>{others}</code>}
        </li>
      ))}
      {clipped && <li className="muted">This is the start of a longer conversation.</li>}
    </ol>
  )
}

/** The start of a conversation, for a cell. */
export function ConversationLine({ turns }: { turns: Turn[] }): ReactNode {
  return turns.map(({ role, text, others }, at) => (
    <span key={at} data-role={role}>
      {at > 0 && ' '}
      <span className="conversation-role">{role}</span> <bdi>{text || others}</bdi>
    </span>
  ))
}
