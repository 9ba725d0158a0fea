import type { ReactNode } from 'react'
import { EmptyState } from '../ui/index.js'

export function BrowseView(): ReactNode {
  return <EmptyState title="Browse" />
}
