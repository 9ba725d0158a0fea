import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react'
import { createContext, useContext, type ReactNode } from 'react'
import { ProgressBar as AriaProgressBar } from 'react-aria-components'
import type { SerialisedError } from '../../../engine/errors/errors.js'
import { formatCount } from '../../../engine/errors/wording.js'
import { withOpsNumbered } from '../../../engine/errors/op-numbers.js'
import type { Progress } from '../../../engine/runtime/task.js'
import { Button } from './Button.js'
import { Remedy } from './Remedy.js'
import './states.css'

export function Spinner({ label = 'Working' }: { label?: string }): ReactNode {
  return <LoaderCircle className="spinner" role="img" aria-label={label} />
}

/** Without a total, it shows only that work is going on. */
export function ProgressBar({ label, done, total }: Progress): ReactNode {
  const count = total ? `${formatCount(done)} of ${formatCount(total)}` : done > 0 && formatCount(done)
  return (
    <AriaProgressBar className="progress" aria-label={label} value={done} maxValue={total} isIndeterminate={!total}>
      <span className="truncate">{label}</span>
      <span className="muted">{count}</span>
      <span className="progress-track">
        <span
          className={total ? 'progress-fill' : 'progress-fill progress-sweep'}
          style={total ? { width: `${(100 * done) / total}%` } : undefined}
        />
      </span>
    </AriaProgressBar>
  )
}

interface EmptyStateProps {
  icon?: LucideIcon
  title: string
  actions?: ReactNode
  children?: ReactNode
}

export function EmptyState({ icon: Icon, title, actions, children }: EmptyStateProps): ReactNode {
  return (
    <div className="state">
      {Icon && (
        <span className="state-icon tone-accent">
          <Icon aria-hidden />
        </span>
      )}
      <h2>{title}</h2>
      {children && <div className="state-text">{children}</div>}
      {actions && <div className="state-actions">{actions}</div>}
    </div>
  )
}

export function LoadingState({
  label,
  progress,
  onCancel,
}: {
  label: string
  progress?: Progress
  onCancel?: () => void
}): ReactNode {
  return (
    <div className="state state-loading">
      <ProgressBar {...(progress ?? { label, done: 0 })} />
      {onCancel && (
        <div className="state-actions">
          <Button onPress={onCancel}>Cancel</Button>
        </div>
      )}
    </div>
  )
}

/** The split that the errors below it are about, where the dataset has others. */
export const ErrorSplit = createContext<string | undefined>(undefined)

interface ErrorStateProps {
  error: SerialisedError
  title?: string
  onRetry?: () => void
  /** More buttons. */
  actions?: ReactNode
}

/** Shows the cause and the fix, with a button for the fix where the app can apply it. */
export function ErrorState({ error, title = 'That did not work', onRetry, actions }: ErrorStateProps): ReactNode {
  const [cause, ...fix] = withOpsNumbered(error.message).split('\n')
  const hasTraceback = fix.some((line) => line.startsWith('  File "'))
  const split = useContext(ErrorSplit)
  return (
    <div className="state" role="alert">
      <span className="state-icon tone-danger">
        <CircleAlert aria-hidden />
      </span>
      <h2>{split === undefined ? title : `${title} in ${split}`}</h2>
      <p className="state-text state-cause">{cause}</p>
      {fix.length > 0 && <p className={hasTraceback ? 'state-traceback mono' : 'state-text'}>{fix.join('\n')}</p>}
      <div className="state-actions">
        <Remedy error={error} onRetry={onRetry} />
        {onRetry && <Button onPress={onRetry}>Try again</Button>}
        {actions}
      </div>
    </div>
  )
}
