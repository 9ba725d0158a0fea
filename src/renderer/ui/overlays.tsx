import { X } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import * as Aria from 'react-aria-components'
import { dismissToasts, useToasts, type Toast } from '../store/toasts.js'
import { Button, IconButton } from './Button.js'
import { isSecondClick } from './clicks.js'
import { NOTICE_ICONS } from './layout.js'
import './overlays.css'

interface DialogProps {
  title: string
  onClose: () => void
  /** The buttons at its foot. */
  actions?: ReactNode
  width?: number
  /** Closing would lose something, so only its own buttons do that: not Escape, nor a click outside. */
  holdsWork?: boolean
  children: ReactNode
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, actions, width = 480, holdsWork, children }: DialogProps): ReactNode {
  return (
    <Aria.ModalOverlay
      className="dialog-backdrop"
      isOpen
      isDismissable={!holdsWork}
      isKeyboardDismissDisabled={holdsWork}
      // The second half of the double click that opened it lands on the backdrop.
      onOpenChange={() => isSecondClick() || onClose()}
    >
      <Aria.Modal className="dialog-frame" style={{ width }}>
        <Aria.Dialog className="dialog">
          <div className="dialog-header">
            <Aria.Heading slot="title" className="truncate">
              {title}
            </Aria.Heading>
            <IconButton label="Close" icon={X} onPress={onClose} />
          </div>
          <div className="dialog-body">{children}</div>
          {actions && <div className="dialog-actions">{actions}</div>}
        </Aria.Dialog>
      </Aria.Modal>
    </Aria.ModalOverlay>
  )
}

const dismissToast = (toast: Toast): void => dismissToasts((other) => other === toast)

/** Long enough to read it and to reach its button. */
function lifetimeMs({ tone, topic, action }: Toast): number | undefined {
  if (tone === 'info' || tone === 'success') return action ? 12_000 : 5_000
  return topic === undefined ? 20_000 : undefined
}

function ToastCard({ toast }: { toast: Toast }): ReactNode {
  const { tone, message, action } = toast
  const [title, ...rest] = message.split('\n')
  const Icon = NOTICE_ICONS[tone]
  const [held, setHeld] = useState(false)
  useEffect(() => {
    const lifetime = lifetimeMs(toast)
    if (held || lifetime === undefined) return
    const timer = setTimeout(() => dismissToast(toast), lifetime)
    return () => clearTimeout(timer)
  }, [toast, held])
  const act = (): void => {
    dismissToast(toast)
    action?.run()
  }
  return (
    <div
      className={`toast toast-${tone}`}
      role={tone === 'danger' ? 'alert' : 'status'}
      onFocus={() => setHeld(true)}
      onBlur={() => setHeld(false)}
    >
      <Icon aria-hidden />
      <div className="toast-text">
        <p>{title}</p>
        {rest.length > 0 && <p className="muted">{rest.join('\n')}</p>}
      </div>
      {action && (
        <Button size="small" onPress={act}>
          {action.label}
        </Button>
      )}
      <IconButton size="small" label="Dismiss" icon={X} onPress={() => dismissToast(toast)} />
    </div>
  )
}

export function Toasts(): ReactNode {
  const { toasts } = useToasts()
  return (
    <section className="toasts" aria-label="Notifications" aria-live="polite" data-react-aria-top-layer>
      {toasts.map((toast) => (
        <ToastCard key={toast.message} toast={toast} />
      ))}
    </section>
  )
}
