import { clipboard, shell } from 'electron'
import { isUrl, listOf, refusal, saveExportHere, type Handlers } from '../../engine/service/index.js'
import type { desktopCalls } from '../preload/calls.js'
import { adoptHandler } from './adopt.js'
import { connect, disconnect, openHere } from './connect.js'
import { pickersOf, type Desktop } from './context.js'
import type { Pickers } from './dialogs.js'
import { saveConfig } from './save-config.js'

const FILE_KINDS = {
  module: { title: 'Choose an ES module', filters: [{ name: 'ES modules', extensions: ['mjs', 'js'] }] },
  tokenizer: { title: 'Choose a tokenizer.json', filters: [{ name: 'Tokenizers', extensions: ['json'] }] },
}

export async function chooseDataset(desktop: Desktop, kind: 'folder' | 'file'): Promise<void> {
  const path = await pickersOf(desktop).chooseExisting({
    isDataset: true,
    title: kind === 'folder' ? 'Open a dataset folder' : 'Open a data file, a config or a Python file',
    properties: [kind === 'folder' ? 'openDirectory' : 'openFile'],
  })
  if (path) await desktop.service.call('workspace.open', path)
}

export async function askConsent({ dialogs, service }: Desktop, question: string, paths: string[]): Promise<void> {
  const detail = `${paths.join('\n')}\n\nA module can do anything that you can do on ${service.machine ?? 'this computer'}. Run it only if you trust its author.`
  const what = paths.every((path) => /\.py$/i.test(path)) ? 'this Python file' : 'the code that this config names'
  const allowed = await dialogs.confirm(`Run ${what}?`, detail, 'Run')
  await service.call('workspace.answerConsent', { question, allowed })
}

export function desktopHandlers(desktop: Desktop): Handlers<typeof desktopCalls> {
  const { service, window, dialogs, questions } = desktop
  const { call } = service
  const pickers = (): Pickers => pickersOf(desktop)
  return {
    // The page listens before the state is read, so that it misses no change.
    async 'app.connect'() {
      const notices = window.connect()
      window.send({ kind: 'link', link: service.remote?.link })
      window.send({ kind: 'question', question: questions.latest })
      return { notices, state: await call('workspace.state') }
    },
    'app.answer': ({ id, answer }) => questions.answer(id, answer),
    'app.chooseFile': (kind) => pickers().chooseExisting({ ...FILE_KINDS[kind], properties: ['openFile'] }),
    'app.copyText': (text) => clipboard.writeText(text),
    'workspace.choose': (kind) => chooseDataset(desktop, kind),
    'workspace.save': (how) => saveConfig(desktop, how),
    'workspace.openHere': (path) => openHere(desktop, path),
    'remote.connect': () => window.report(connect(desktop)),
    'remote.disconnect': () => window.report(disconnect(desktop)),
    'remote.retry': () => service.remote?.retry(),
    'remote.list'(path, { signal }) {
      if (!service.remote) throw refusal('no other machine is connected.')
      return call('machine.list', path, { signal })
    },
    async 'browse.reveal'(sample) {
      const { machine } = service
      const file = await call('browse.file', sample)
      // A path from another machine means nothing here, and must not reach the desktop's shell.
      if (!machine && !isUrl(file)) return shell.showItemInFolder(file)
      await clipboard.writeText(file)
      window.notify({ tone: 'success', message: `Copied its ${isUrl(file) ? 'URL' : `path on ${machine}`}\n${file}` })
    },
    'health.save': (format) =>
      pickers().saveAs(
        { title: 'Save the health report', defaultName: `health.${format}`, typeName: format.toUpperCase() },
        (file) => call('health.write', { format, file }),
      ),
    'batches.save': (position, { signal }) =>
      pickers().saveAs(
        {
          title: 'Save the batch',
          defaultName: `epoch-${position.epoch}-batch-${position.batch}.npz`,
          typeName: 'NumPy archives',
        },
        (file) => call('batches.write', { position, file }, { signal }),
      ),
    'tune.saveTrace': () =>
      pickers().saveAs({ title: 'Save trace', defaultName: 'trace.json', typeName: 'Chrome trace' }, (file) =>
        call('tune.writeTrace', file),
      ),
    async 'tune.python'(action, { signal }) {
      if (action === 'detect') await call('tune.setPython')
      if (action === 'choose') {
        const file = await pickers().chooseExisting({
          title: 'Choose a Python with torch',
          // A virtual environment's Python is a link, and its target lacks the environment's packages.
          properties: ['openFile', 'showHiddenFiles', 'noResolveAliases'],
        })
        if (file) await call('tune.setPython', file)
      }
      return call('tune.findPython', undefined, { signal })
    },
    'watch.adopt': adoptHandler(desktop),
    'export.save'(target, { signal }) {
      const mayReplace = (folder: string, names: string[]): Promise<boolean> =>
        dialogs.confirm('Replace the files that are there?', `${folder} already has ${listOf(names)}.`, 'Replace')
      return pickers().saveInFolder(
        'Choose a folder for the export',
        async (folder) => {
          const inTheWay = await call('export.write', { target, folder, overwrite: false }, { signal })
          if (inTheWay.length === 0) return true
          const replace = await mayReplace(folder, inTheWay)
          if (replace) await call('export.write', { target, folder, overwrite: true }, { signal })
          return replace
        },
        (folder) =>
          saveExportHere(service, target, folder, { signal, overwrite: (names) => mayReplace(folder, names) }),
      )
    },
  }
}
