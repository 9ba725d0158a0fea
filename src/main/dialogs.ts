import path from 'node:path'
import { app, dialog, type BrowserWindow, type OpenDialogOptions } from 'electron'

export interface Wanted extends Pick<OpenDialogOptions, 'filters' | 'properties'> {
  title: string
  /** A pattern or `FILE.py:NAME` will do too, where it can be typed. */
  isDataset?: boolean
}

export interface SaveRequest {
  title: string
  /** It may be a whole path, and its extension is the file's type. */
  defaultName: string
  typeName: string
  /** It is of use only beside the data, as a config is. */
  staysThere?: boolean
}

/** Chooses among the files of the machine that the engine runs on. Cancelling gives undefined. */
export interface Pickers {
  chooseExisting(wanted: Wanted): Promise<string | undefined>
  /** Gives back the file, once it is written. */
  saveAs(request: SaveRequest, write: (file: string) => Promise<void>): Promise<string | undefined>
  /** Gives back the folder, if `write` says that it has written there. `writeHere` is for a folder that the engine lacks. */
  saveInFolder(title: string, write: FolderWriter, writeHere: FolderWriter): Promise<string | undefined>
}

export type FolderWriter = (folder: string) => Promise<boolean>

/** Native dialogs. */
export class Dialogs implements Pickers {
  /** Where the last save that succeeded went. */
  private lastFolder?: string

  constructor(private readonly parent: BrowserWindow) {}

  async chooseExisting({ isDataset, ...options }: Wanted & OpenDialogOptions): Promise<string | undefined> {
    const { canceled, filePaths } = await dialog.showOpenDialog(this.parent, options)
    return canceled ? undefined : filePaths[0]
  }

  async saveInFolder(title: string, write: FolderWriter): Promise<string | undefined> {
    const properties: OpenDialogOptions['properties'] = ['openDirectory', 'createDirectory']
    const folder = await this.chooseExisting({ title, defaultPath: this.lastFolder, properties })
    return folder && (await write(folder)) ? (this.lastFolder = folder) : undefined
  }

  async saveAs(
    { title, defaultName, typeName }: SaveRequest,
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
