import type { ReactNode } from 'react'
import { EmptyState } from '../ui/index.js'

export function HealthView(): ReactNode {
  return <EmptyState title="Health" />
}
