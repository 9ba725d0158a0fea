import type { ReactNode } from 'react'
import { EmptyState } from '../ui/index.js'

export function ExportView(): ReactNode {
  return <EmptyState title="Export" />
}
