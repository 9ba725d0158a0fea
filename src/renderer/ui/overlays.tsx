import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import * as Aria from 'react-aria-components'
import { dismissToast, useToasts, type Toast } from '../store/toasts.js'
import { Button, IconButton } from './Button.js'
import { NOTICE_ICONS } from './layout.js'
import './overlays.css'

interface DialogProps {
  title: string
  onClose: () => void
  /** The buttons at its foot. */
  actions?: ReactNode
  width?: number
  children: ReactNode
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, actions, width = 480, children }: DialogProps): ReactNode {
  return (
    <Aria.ModalOverlay className="dialog-backdrop" isOpen isDismissable onOpenChange={onClose}>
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

function ToastCard({ toast }: { toast: Toast }): ReactNode {
  const { tone, message, action } = toast
  const [title, ...rest] = message.split('\n')
  const Icon = NOTICE_ICONS[tone]
  const act = (): void => {
    dismissToast(toast)
    action?.run()
  }
  return (
    <div className={`toast toast-${tone}`} role={tone === 'danger' ? 'alert' : 'status'}>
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
