import { create } from 'zustand'
import { toBatchscopeError } from '../../../engine/errors/errors.js'
import { withOpsNumbered } from '../../../engine/errors/op-numbers.js'
import type { Notice } from '../../../engine/service/events.js'

const MOST_TOASTS = 3

export interface Toast extends Notice {
  /** It tells of an edit of the config, and so is untrue after an undo. */
  aboutEdit?: boolean
  action?: { label: string; run: () => void }
}

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }))

export function dismissToasts(isOver: (toast: Toast) => boolean): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((toast) => !isOver(toast)) }))
}

/** Takes the place of an earlier toast with the same topic or, without one, the same message. */
export function showToast(toast: Toast): void {
  dismissToasts(({ topic, message }) => (topic ?? message) === (toast.topic ?? toast.message))
  useToasts.setState(({ toasts }) => ({ toasts: [...toasts, toast].slice(-MOST_TOASTS) }))
}

/** Shows anything but a cancellation. */
export function showError(error: unknown): void {
  const { code, message } = toBatchscopeError(error)
  if (code !== 'ABORTED') showToast({ tone: 'danger', message: withOpsNumbered(message) })
}
