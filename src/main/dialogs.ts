import path from 'node:path'
import { app, dialog, type BrowserWindow, type OpenDialogOptions } from 'electron'

/** Native dialogs. Cancelling gives undefined. */
export class Dialogs {
  /** Where the last save that succeeded went. */
  private lastFolder?: string

  constructor(private readonly parent: BrowserWindow) {}

  async chooseExisting(options: OpenDialogOptions): Promise<string | undefined> {
    const { canceled, filePaths } = await dialog.showOpenDialog(this.parent, options)
    return canceled ? undefined : filePaths[0]
  }

  /** Asks for a folder, and gives it back if `write` says that it has written there. */
  async saveInFolder(title: string, write: (folder: string) => Promise<boolean>): Promise<string | undefined> {
    const properties: OpenDialogOptions['properties'] = ['openDirectory', 'createDirectory']
    const folder = await this.chooseExisting({ title, defaultPath: this.lastFolder, properties })
    return folder && (await write(folder)) ? (this.lastFolder = folder) : undefined
  }

  /** Asks for a file of the type of `defaultName`, which may be a whole path, and gives it back once it is written. */
  async saveAs(
    title: string,
    defaultName: string,
    typeName: string,
    write: (file: string) => Promise<void>,
  ): Promise<string | undefined> {
    const { canceled, filePath } = await dialog.showSaveDialog(this.parent, {
      title,
      filters: [{ name: typeName, extensions: [path.extname(defaultName).slice(1)] }],
      defaultPath: path.resolve(this.lastFolder ?? app.getPath('home'), defaultName),
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    })
    if (canceled || !filePath) return undefined
    await write(filePath)
    this.lastFolder = path.dirname(filePath)
    return filePath
  }

  /** Cancel is the default button. */
  async confirm(message: string, detail: string, action: string): Promise<boolean> {
    const options = { message, detail, buttons: [action, 'Cancel'], defaultId: 1, cancelId: 1, noLink: true }
    return (await dialog.showMessageBox(this.parent, { type: 'warning', ...options })).response === 0
  }
}
