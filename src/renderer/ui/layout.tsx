import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Notice } from '../../../engine/service/events.js'
import './layout.css'

export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger'

export const NOTICE_ICONS = { info: Info, success: CircleCheck, warning: TriangleAlert, danger: CircleAlert }

/** The bar at the top of a view. It wraps when it runs out of room. */
export function Toolbar({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="toolbar" role="group" aria-label={label}>
      {children}
    </div>
  )
}

/** The scrolling, padded body of a view. It can take focus, so that the keyboard can scroll it. */
export function ScrollArea({
  label,
  className = '',
  children,
}: {
  label: string
  className?: string
  children: ReactNode
}): ReactNode {
  return (
    <div className={`scroll-area ${className}`} role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  )
}

interface SectionProps {
  title: string
  /** Muted text after the title. */
  detail?: ReactNode
  actions?: ReactNode
  /** Draws a border around it. */
  card?: boolean
  className?: string
  children: ReactNode
}

export function Section({ title, detail, actions, card, className = '', children }: SectionProps): ReactNode {
  return (
    <section className={`section ${card ? 'card' : ''} ${className}`} aria-label={title}>
      <div className="section-header">
        <h2>{title}</h2>
        <span className="section-detail truncate">{detail}</span>
        {actions}
      </div>
      {children}
    </section>
  )
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge tone-${tone}`}>{children}</span>
}

export function Stat({
  label,
  value,
  unit,
  detail,
}: {
  label: string
  value: ReactNode
  unit?: string
  detail?: ReactNode
}): ReactNode {
  return (
    <div className="stat" role="group" aria-label={label}>
      <span className="stat-label">{label}</span>
      <span className="stat-value">
        {value}
        {unit && <span className="stat-unit"> {unit}</span>}
      </span>
      {detail && <span className="stat-label">{detail}</span>}
    </div>
  )
}

/** A message that sits among the content. */
export function Callout({
  tone,
  actions,
  children,
}: {
  tone: Notice['tone']
  actions?: ReactNode
  children: ReactNode
}): ReactNode {
  const Icon = NOTICE_ICONS[tone]
  return (
    <div className={`callout tone-${tone === 'info' ? 'accent' : tone}`}>
      <Icon aria-hidden />
      <div className="callout-text">{children}</div>
      {actions}
    </div>
  )
}
