import path from 'node:path'
import { app, dialog, type BrowserWindow, type FileFilter, type OpenDialogOptions } from 'electron'
import { writeAtomically, type FileContent } from '../../engine/runtime/write-file.js'

export interface SaveRequest {
  title: string
  defaultName: string
  filters?: FileFilter[]
}

/** Native dialogs, none of which gives a place to write inside the dataset. Cancelling gives undefined. */
export class Dialogs {
  private lastFolder?: string

  constructor(
    private readonly parent: BrowserWindow,
    private readonly refuseInsideDataset: (target: string) => Promise<void>,
  ) {}

  async chooseExisting(options: OpenDialogOptions): Promise<string | undefined> {
    const { canceled, filePaths } = await dialog.showOpenDialog(this.parent, options)
    return canceled ? undefined : filePaths[0]
  }

  /** Asks for a folder to write into. */
  async chooseFolder(title: string): Promise<string | undefined> {
    const properties: OpenDialogOptions['properties'] = ['openDirectory', 'createDirectory']
    const folder = await this.chooseExisting({ title, defaultPath: this.lastFolder, properties })
    if (!folder) return undefined
    await this.refuseInsideDataset(folder)
    return (this.lastFolder = folder)
  }

  /** Asks for a file to write. */
  async chooseTarget({ title, defaultName, filters }: SaveRequest): Promise<string | undefined> {
    const { canceled, filePath } = await dialog.showSaveDialog(this.parent, {
      title,
      filters,
      defaultPath: path.join(this.lastFolder ?? app.getPath('home'), defaultName),
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    })
    if (canceled || !filePath) return undefined
    await this.refuseInsideDataset(filePath)
    this.lastFolder = path.dirname(filePath)
    return filePath
  }

  /** Asks where to save, then writes what `content` gives for that path. Returns the path. */
  async saveAs(
    request: SaveRequest,
    content: (file: string) => FileContent | Promise<FileContent>,
  ): Promise<string | undefined> {
    const file = await this.chooseTarget(request)
    if (file) await writeAtomically(file, await content(file))
    return file
  }

  /** Cancel is the default button. */
  async confirm(message: string, detail: string, action: string): Promise<boolean> {
    const options = { message, detail, buttons: [action, 'Cancel'], defaultId: 1, cancelId: 1, noLink: true }
    return (await dialog.showMessageBox(this.parent, { type: 'warning', ...options })).response === 0
  }
}
