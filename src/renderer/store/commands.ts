import { flushSync } from 'react-dom'
import type { Command } from '../../preload/messages.js'
import { call } from '../ipc.js'
import { showView, toggle, useLayout } from './layout.js'
import { showError, showToast } from './toasts.js'
import { redo, undo, useWorkspace } from './workspace.js'

/** Undo belongs to the text box in focus, unless that only shows a value which has been applied. */
function isTyping(): boolean {
  return document.activeElement?.matches('textarea, input:read-write:not([data-applied])') ?? false
}

/** What is typed but not yet applied is saved too. If it is refused, nothing is. */
function save(how: 'save' | 'saveAs'): void {
  const { activeElement } = document
  if (activeElement instanceof HTMLInputElement && isTyping()) {
    flushSync(() => activeElement.blur())
    activeElement.focus()
    if (activeElement.ariaInvalid === 'true') return
  }
  if (useLayout.getState().applyEditor?.() === false) return
  if (!useWorkspace.getState().config) return showToast({ tone: 'info', message: 'There is no config to save.' })
  call('workspace.save', how).then(
    (file) => file && showToast({ tone: 'success', message: `Saved ${file}` }),
    showError,
  )
}

export function runCommand(command: Command): void {
  const editing = useLayout.getState().applyEditor !== undefined
  if (command === 'save' || command === 'saveAs') return save(command)
  if (command === 'undo' || command === 'redo') {
    if (editing || isTyping()) return void call('app.editText', command).catch(showError)
    return command === 'undo' ? undo() : redo()
  }
  // Each of the rest could close the editor, and its text would go with it.
  if (editing) return
  switch (command) {
    case 'togglePanel':
      return toggle('panelOpen')
    case 'toggleSidebar':
      return toggle('sidebarOpen')
    case 'shortcuts':
      return toggle('shortcutsOpen')
    default:
      return showView(command)
  }
}
