import type { Command } from '../../preload/messages.js'
import { call } from '../ipc.js'
import { showView, toggle, useLayout } from './layout.js'
import { showError, showToast } from './toasts.js'
import { applyTyping, isTyping } from './typing.js'
import { redo, undo, useWorkspace } from './workspace.js'

/** What is typed but not yet applied is saved too. If it is refused, nothing is. */
function save(how: 'save' | 'saveAs'): void {
  if (!applyTyping() || useLayout.getState().applyEditor?.() === false) return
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
    // At once: by way of the main process it could come after the next keys, and undo those.
    if (editing || isTyping()) return void document.execCommand(command)
    return command === 'undo' ? undo() : redo()
  }
  // Each of the rest could take the editor or a box away, and its text with it.
  if (editing) return
  applyTyping()
  switch (command) {
    case 'togglePanel':
      return toggle('panelOpen')
    case 'toggleSidebar':
      return toggle('sidebarOpen')
    case 'shortcuts':
      return toggle('shortcutsOpen')
    case 'openUrl':
      return toggle('urlOpen')
    default:
      return showView(command)
  }
}
