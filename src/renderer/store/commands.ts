import type { Command } from '../../preload/messages.js'
import { call } from '../ipc.js'
import { showView, toggle } from './layout.js'
import { showError } from './toasts.js'
import { redo, undo } from './workspace.js'

/** The text box that holds typing which has not been applied yet. Undo belongs to it, and otherwise to the config. */
let typingIn: EventTarget | null = null

document.addEventListener('input', (event) => (typingIn = event instanceof InputEvent ? event.target : null))
document.addEventListener('focusout', () => (typingIn = null))
document.addEventListener('keydown', ({ key }) => (typingIn = key === 'Enter' ? null : typingIn), { capture: true })

export function runCommand(command: Command): void {
  switch (command) {
    case 'undo':
    case 'redo':
      if (typingIn === document.activeElement) return void call('app.editText', command).catch(showError)
      return command === 'undo' ? undo() : redo()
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
