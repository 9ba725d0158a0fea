import type { ReactNode } from 'react'
import { Callout } from '../ui/index.js'

export function Outdated({ changed }: { changed?: string }): ReactNode {
  return (
    changed && <Callout tone="warning">The {changed} has changed since this was measured. Measure it again.</Callout>
  )
}
