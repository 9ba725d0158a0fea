import type { ReactNode } from 'react'
import { EmptyState } from '../ui/index.js'

export function BatchesView(): ReactNode {
  return <EmptyState title="Batches" />
}
