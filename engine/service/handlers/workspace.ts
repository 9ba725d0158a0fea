import { clipboard } from 'electron'
import { FORMATS } from '../../formats/registry.js'
import type { workspaceCalls } from '../calls/workspace.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../../../src/main/ipc.js'

const FILE_KINDS = {
  module: { title: 'Choose an ES module', filters: [{ name: 'ES modules', extensions: ['mjs', 'js'] }] },
  tokenizer: { title: 'Choose a tokenizer.json', filters: [{ name: 'Tokenizers', extensions: ['json'] }] },
}

/** Shared with the native menu. */
export async function chooseDataset({ dialogs, workspace }: AppContext, kind: 'folder' | 'file'): Promise<void> {
  const path = await dialogs.chooseExisting({
    title: kind === 'folder' ? 'Open a dataset folder' : 'Open a data file or a config',
    properties: [kind === 'folder' ? 'openDirectory' : 'openFile'],
  })
  if (path) await workspace.open(path)
}

export function workspaceHandlers(app: AppContext): Handlers<typeof workspaceCalls> {
  const { workspace, window, dialogs, consent } = app
  return {
    'workspace.connect': () => ({ state: workspace.state(), notices: window.connect() }),
    'workspace.open': (path) => workspace.open(path),
    'workspace.openDemo': () => workspace.openDemo(),
    'workspace.choose': (kind) => chooseDataset(app, kind),
    'workspace.reload': () => workspace.reload(),
    'workspace.cancelOpening': () => workspace.cancelOpening(),
    'workspace.setConfig': ({ sessionId, edit, config }) => workspace.setConfig(sessionId, edit, config),
    'workspace.viewSplit': ({ sessionId, edit, split }) => workspace.viewSplit(sessionId, edit, split),
    'workspace.reviewModules': () => consent.forgetRefusals(),
    'app.formats': () => [...new Set([...FORMATS.map(({ name }) => name), 'module'])],
    'app.chooseFile': (kind) => dialogs.chooseExisting({ ...FILE_KINDS[kind], properties: ['openFile'] }),
    'app.copyText': (text) => clipboard.writeText(text),
    'app.editText': (action) => window.browserWindow.webContents[action](),
  }
}
