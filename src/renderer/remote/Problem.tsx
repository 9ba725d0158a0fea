import type { ReactNode } from 'react'
import { Callout } from '../ui/index.js'

/** A failed login: its cause, its fix, and then what ssh or the other machine printed. */
export function Problem({ message, actions }: { message: string; actions?: ReactNode }): ReactNode {
  const [cause, fix, ...printed] = message.split('\n')
  return (
    <Callout tone="danger" actions={actions}>
      <strong>{cause}</strong> {fix}
      {printed.length > 0 && <p className="remote-printed mono">{printed.map((line) => line.trim()).join('\n')}</p>}
    </Callout>
  )
}
