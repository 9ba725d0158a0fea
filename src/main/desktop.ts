import { clipboard, shell } from 'electron'
import { listOf, type Handlers, type Service } from '../../engine/service/index.js'
import type { desktopCalls } from '../preload/calls.js'
import { adoptHandler } from './adopt.js'
import type { Dialogs } from './dialogs.js'
import { saveConfig } from './save-config.js'
import type { MainWindow } from './window.js'

export interface Desktop {
  service: Service
  window: MainWindow
  dialogs: Dialogs
}

const FILE_KINDS = {
  module: { title: 'Choose an ES module', filters: [{ name: 'ES modules', extensions: ['mjs', 'js'] }] },
  tokenizer: { title: 'Choose a tokenizer.json', filters: [{ name: 'Tokenizers', extensions: ['json'] }] },
}

export async function chooseDataset({ dialogs, service }: Desktop, kind: 'folder' | 'file'): Promise<void> {
  const path = await dialogs.chooseExisting({
    title: kind === 'folder' ? 'Open a dataset folder' : 'Open a data file, a config or a Python file',
    properties: [kind === 'folder' ? 'openDirectory' : 'openFile'],
  })
  if (path) await service.call('workspace.open', path)
}

export async function askConsent({ dialogs, service }: Desktop, question: string, paths: string[]): Promise<void> {
  const detail = `${paths.join('\n')}\n\nA module can do anything that you can do on this computer. Run it only if you trust its author.`
  const what = paths.every((path) => /\.py$/i.test(path)) ? 'this Python file' : 'the code that this config names'
  const allowed = await dialogs.confirm(`Run ${what}?`, detail, 'Run')
  await service.call('workspace.answerConsent', { question, allowed })
}

export function desktopHandlers(desktop: Desktop): Handlers<typeof desktopCalls> {
  const { service, window, dialogs } = desktop
  const { call } = service
  return {
    // The page listens before the state is read, so that it misses no change.
    'app.connect': async () => ({ notices: window.connect(), state: await call('workspace.state') }),
    'app.chooseFile': (kind) => dialogs.chooseExisting({ ...FILE_KINDS[kind], properties: ['openFile'] }),
    'app.copyText': (text) => clipboard.writeText(text),
    'app.editText': (action) => window.browserWindow.webContents[action](),
    'workspace.choose': (kind) => chooseDataset(desktop, kind),
    'workspace.save': (how) => saveConfig(desktop, how),
    'browse.reveal': async (sample) => shell.showItemInFolder(await call('browse.file', sample)),
    'health.save': (format) =>
      dialogs.saveAs('Save the health report', `health.${format}`, format.toUpperCase(), (file) =>
        call('health.write', { format, file }),
      ),
    'batches.save': (position, { signal }) =>
      dialogs.saveAs(
        'Save the batch',
        `epoch-${position.epoch}-batch-${position.batch}.npz`,
        'NumPy archives',
        (file) => call('batches.write', { position, file }, { signal }),
      ),
    'tune.saveTrace': () =>
      dialogs.saveAs('Save trace', 'trace.json', 'Chrome trace', (file) => call('tune.writeTrace', file)),
    async 'tune.python'(action, { signal }) {
      if (action === 'detect') await call('tune.setPython')
      if (action === 'choose') {
        const file = await dialogs.chooseExisting({
          title: 'Choose a Python with torch',
          // A virtual environment's Python is a link, and its target lacks the environment's packages.
          properties: ['openFile', 'showHiddenFiles', 'noResolveAliases'],
        })
        if (file) await call('tune.setPython', file)
      }
      return call('tune.findPython', undefined, { signal })
    },
    'watch.adopt': adoptHandler(service, dialogs),
    'export.save': (target, { signal }) =>
      dialogs.saveInFolder('Choose a folder for the export', async (folder) => {
        const inTheWay = await call('export.write', { target, folder, overwrite: false }, { signal })
        if (inTheWay.length === 0) return true
        const detail = `${folder} already has ${listOf(inTheWay)}.`
        const replace = await dialogs.confirm('Replace the files that are there?', detail, 'Replace')
        if (replace) await call('export.write', { target, folder, overwrite: true }, { signal })
        return replace
      }),
  }
}
