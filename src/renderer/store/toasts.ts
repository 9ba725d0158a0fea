import { create } from 'zustand'
import { toBatchscopeError } from '../../../engine/errors/errors.js'
import type { Notice } from '../../../engine/service/events.js'

const MOST_TOASTS = 3
const GOOD_NEWS_MS = 5_000

export interface Toast extends Notice {
  action?: { label: string; run: () => void }
}

export const useToasts = create<{ toasts: Toast[] }>(() => ({ toasts: [] }))

export function dismissToast(toast: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== toast) }))
}

/** Warnings and errors stay until they are dismissed. */
export function showToast(toast: Toast): void {
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(({ message }) => message !== toast.message), toast].slice(-MOST_TOASTS),
  }))
  if (toast.tone === 'info' || toast.tone === 'success') setTimeout(() => dismissToast(toast), GOOD_NEWS_MS)
}

/** Shows anything but a cancellation. */
export function showError(error: unknown): void {
  const { code, message } = toBatchscopeError(error)
  if (code !== 'ABORTED') showToast({ tone: 'danger', message })
}
