import { VIEW_NAMES, type Command } from '../../preload/messages.js'
import { call } from '../ipc.js'
import { runCommand } from './commands.js'
import { useRemote } from './remote.js'
import { showToast } from './toasts.js'
import { applyTyping } from './typing.js'
import { receiveState } from './workspace.js'

const SHORTCUTS: Partial<Record<string, Command>> = {
  s: 'save',
  'shift+s': 'saveAs',
  z: 'undo',
  'shift+z': 'redo',
  y: 'redo',
  b: 'toggleSidebar',
  j: 'togglePanel',
  '/': 'shortcuts',
  ...Object.fromEntries(VIEW_NAMES.map((name, position) => [position + 1, name])),
}

/** The page sees keys before the menu does, and a focused text box would keep undo to itself. */
function onKeyDown(event: KeyboardEvent): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return
  const command = SHORTCUTS[`${event.shiftKey ? 'shift+' : ''}${event.key.toLowerCase()}`]
  if (!command) return
  event.preventDefault()
  runCommand(command)
}

/** A radio button or a switch acts before it takes the focus, and by then the box may be gone, or another split's. */
function onPointerDown({ target }: PointerEvent): void {
  if (target instanceof Element && target.closest('label')) applyTyping()
}

/** Joins the stores to the main process and the keyboard. */
export async function connect(): Promise<void> {
  let heardState = false
  window.batchscope.listen((event) => {
    heardState ||= event.kind === 'workspace'
    if (event.kind === 'workspace') receiveState(event.state)
    else if (event.kind === 'command') runCommand(event.command)
    else if (event.kind === 'notice') showToast(event.notice)
    else if (event.kind === 'link') useRemote.setState({ link: event.link })
    else if (event.kind === 'question') useRemote.setState({ question: event.question })
  })
  window.addEventListener('keydown', onKeyDown, { capture: true })
  window.addEventListener('pointerdown', onPointerDown, { capture: true })
  const { state, notices } = await call('app.connect')
  // An event can overtake the reply, and is then the newer of the two.
  if (!heardState) receiveState(state)
  notices.forEach(showToast)
}
