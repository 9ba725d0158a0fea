import { isDeepStrictEqual } from 'node:util'
import { app } from 'electron'
import { isAddress, messageOf } from '../../engine/service/index.js'
import { openHere, startOn } from './connect.js'
import { Connection } from './connection.js'
import type { Desktop } from './context.js'
import { askConsent } from './desktop.js'
import { Dialogs } from './dialogs.js'
import { prepareWebGpu } from './gpu/window.js'
import { serveCalls } from './ipc.js'
import { installMenu } from './menu.js'
import { registerPageScheme, servePage } from './page-protocol.js'
import { PageQuestions } from './page-questions.js'
import { quitAfter } from './quit.js'
import { confineWindows, limitPageGarbage, MainWindow } from './window.js'

/** The first argument that is neither a switch nor, when run as `electron APP`, the app itself. */
let firstPath = process.argv.slice(1).filter((argument) => !argument.startsWith('-'))[process.defaultApp ? 1 : 0]
/** Until the service is up, a file only replaces the one that it will open first. */
let openFile = (file: string): void => void (firstPath = file)

async function start(): Promise<void> {
  servePage()
  const window = new MainWindow()
  window.browserWindow.on('closed', () => app.quit())
  // Electron's own answer to an uncaught error is a dialog with a stack trace, which blocks the app.
  process.on('uncaughtException', (error) => {
    console.error(error)
    window.notify({ tone: 'danger', message: `Something went wrong.\n${messageOf(error)}` })
  })

  let inMenu: unknown
  function updateMenu(recent: string[]): void {
    if (isDeepStrictEqual([service.machine, recent], inMenu)) return
    inMenu = [service.machine, recent]
    installMenu(desktop, recent)
  }
  const service = new Connection(window, (event) => {
    if (event.kind === 'notice') return window.notify(event.notice)
    if (event.kind === 'consent') return window.report(askConsent(desktop, event.question, event.paths))
    window.send(event)
    updateMenu(event.state.recent)
  })
  const desktop: Desktop = {
    service,
    window,
    dialogs: new Dialogs(window.browserWindow),
    questions: new PageQuestions(window),
  }
  await service.start()
  serveCalls(desktop)
  quitAfter(() => service.close())

  const python = app.commandLine.getSwitchValue('python') || undefined
  const address = firstPath ? [firstPath].find(isAddress) : await service.known.inUse()
  openFile = (file) => window.report(openHere(desktop, file))
  if (!address) {
    window.report(service.known.use())
    if (python) await service.call('tune.setPython', python)
    if (firstPath) openFile(firstPath)
    else window.report(service.call('workspace.openLast'))
  }
  await window.load()
  // A report changes no workspace, and so no event would bring the menu.
  updateMenu((await service.call('workspace.state')).recent)
  if (address) window.report(startOn(desktop, address, python))
}

// macOS sends the file that started the app before the app is ready.
app.on('open-file', (event, file) => {
  event.preventDefault()
  openFile(file)
})
registerPageScheme()
prepareWebGpu()
confineWindows()
limitPageGarbage()
// Awaiting this at the top level would never end: Electron becomes ready only after its entry module has run.
void app.whenReady().then(start)
