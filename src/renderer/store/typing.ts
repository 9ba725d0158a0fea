import { flushSync } from 'react-dom'

/** Whether the text box in focus holds anything but a value which has been applied. */
export function isTyping(): boolean {
  return document.activeElement?.matches('textarea, input:read-write:not([data-applied])') ?? false
}

/** Applies what is being typed, as leaving its box would. Gives false if it was refused. */
export function applyTyping(): boolean {
  const { activeElement } = document
  if (!(activeElement instanceof HTMLInputElement) || !isTyping()) return true
  flushSync(() => activeElement.blur())
  activeElement.focus()
  return activeElement.ariaInvalid !== 'true'
}
