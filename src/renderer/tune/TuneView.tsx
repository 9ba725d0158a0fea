import type { ReactNode } from 'react'
import { EmptyState } from '../ui/index.js'

export function TuneView(): ReactNode {
  return <EmptyState title="Tune" />
}
