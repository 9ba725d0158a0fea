import path from 'node:path'
import { app } from 'electron'
import { messageOf } from '../../engine/errors/errors.js'
import type { AppContext } from '../../engine/service/context.js'
import { Dialogs } from './dialogs.js'
import { openHiddenWindow, prepareWebGpu } from './gpu/window.js'
import { allHandlers } from '../../engine/service/handlers/index.js'
import { serveCalls } from './ipc.js'
import { installMenu } from './menu.js'
import { registerPageScheme, servePage } from './page-protocol.js'
import { onQuit, quitGracefully } from './quit.js'
import { JsonStore, type StoreOpener } from '../../engine/service/stores/json-store.js'
import { confineWindows, limitPageGarbage, MainWindow } from './window.js'
import { loaderOpener } from '../../engine/service/workspace/loaders.js'
import { ModuleConsent } from '../../engine/service/workspace/module-consent.js'
import { Preferences } from '../../engine/service/workspace/preferences.js'
import { Workspace } from '../../engine/service/workspace/workspace.js'

/** The first argument that is neither a switch nor, when run as `electron APP`, the app itself. */
function pathArgument(): string | undefined {
  return process.argv.slice(1).filter((argument) => !argument.startsWith('-'))[process.defaultApp ? 1 : 0]
}

async function start(): Promise<void> {
  servePage()
  const window = new MainWindow()
  const openStore: StoreOpener = (name, format) =>
    new JsonStore(path.join(app.getPath('userData'), name), format, (notice) => window.notify(notice))
  const preferences = new Preferences(openStore)
  const dialogs: Dialogs = new Dialogs(window.browserWindow, (target) => workspace.refuseInsideDataset(target))
  const consent = new ModuleConsent(preferences, (...question) => dialogs.confirm(...question))
  let menuRecent: string[] | undefined
  const workspace = new Workspace(preferences, consent, (state) => {
    window.send({ kind: 'workspace', state })
    if (state.recent === menuRecent) return
    installMenu(context, (menuRecent = state.recent), () => {
      preferences.clearRecent()
      workspace.publish()
    })
  })
  const openLoader = loaderOpener(consent, openHiddenWindow)
  const context: AppContext = { workspace, window, dialogs, consent, openLoader, openStore, onQuit }

  onQuit(serveCalls(window, allHandlers(context)))
  onQuit(() => workspace.close())
  window.browserWindow.on('closed', () => app.quit())
  app.on('open-file', (_event, file) => void workspace.open(file))
  // Electron's own answer to an uncaught error is a dialog with a stack trace, which blocks the app.
  process.on('uncaughtException', (error) => {
    console.error(error)
    window.notify({ tone: 'danger', message: `Something went wrong.\n${messageOf(error)}` })
  })

  await preferences.load()
  const given = pathArgument()
  void (given ? workspace.open(given) : workspace.openDemo())
  await window.load()
}

registerPageScheme()
prepareWebGpu()
confineWindows()
limitPageGarbage()
quitGracefully()
// Awaiting this at the top level would never end: Electron becomes ready only after its entry module has run.
void app.whenReady().then(start)
