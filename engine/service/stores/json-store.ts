import { readFile, rename, stat } from 'node:fs/promises'
import path from 'node:path'
import type { z } from 'zod'
import { toBatchscopeError } from '../../errors/errors.js'
import { removeAbandoned } from '../../storage/cache/expiry.js'
import { writeAtomically } from '../../runtime/write-file.js'
import type { Notice } from '../events.js'
import { Turns } from '../turns.js'
import { withFileLock } from './file-lock.js'

export interface StoreFormat<Data> {
  /** What messages call the contents, such as "Your settings". */
  title: string
  version: number
  schema: z.ZodType<Data>
  /** What the store holds before its first save. */
  initial: Data
  /** It holds for one machine, where a dataset's edits hold for every machine that sees the dataset. */
  ofMachine?: boolean
}

/** `name` is the file's path inside the user's data folder, such as `runs.json`. */
export type StoreOpener = <Data>(name: string, format: StoreFormat<Data>) => JsonStore<Data>

/** Shared by all stores: operations keep their order, and quitting has one thing to wait for. */
const turns = new Turns()
/** The saves that failed. */
const retries = new Set<() => Promise<unknown>>()
const tidiedFolders = new Set<string>()

/** Waits for every save, and gives those that failed another try. */
export function flushStores(): Promise<void> {
  return turns.take(async () => {
    for (const save of [...retries]) await save().catch(() => undefined)
  })
}

/**
 * A file of `{ version, data }`. One that is damaged or from a newer Batchscope is renamed, never overwritten.
 * Nothing here rejects: a failure is reported to the user, and the app carries on from memory.
 */
export class JsonStore<Data> {
  private readonly unsaved: ((data: Data) => Data)[] = []
  private saveFailed = false

  constructor(
    readonly file: string,
    private readonly format: StoreFormat<Data>,
    private readonly notify: (notice: Notice) => void,
  ) {}

  /** What is on disk, with any changes that have not reached it. */
  read(): Promise<Data> {
    return turns.take(async () => {
      await this.tidyFolder()
      const stored = await this.inspect()
        .then((found) => ('data' in found ? found.data : withFileLock(this.file, () => this.load())))
        .catch((error: unknown) => {
          this.report('read', error)
          return this.format.initial
        })
      return this.withUnsaved(stored)
    })
  }

  /** What is on disk, if it can be read. A file that cannot is left alone, and not reported. */
  async peek(): Promise<Data | undefined> {
    const found = await this.inspect().catch(() => undefined)
    return found && 'data' in found ? found.data : undefined
  }

  /** In milliseconds, or 0 if it never was. */
  async savedAt(): Promise<number> {
    return (await stat(this.file).catch(() => undefined))?.mtimeMs ?? 0
  }

  /** `change` is applied to what is on disk, to keep what another copy of the app has saved. It may run many times. */
  async update(change: (data: Data) => Data): Promise<void> {
    try {
      // One value that JSON cannot hold, such as NaN, would have the whole file set aside at the next start.
      const { schema, initial } = this.format
      if (!schema.safeParse(JSON.parse(JSON.stringify(change(initial)))).success) {
        throw new Error('The last change holds a value that cannot be stored, and was left out.')
      }
      this.unsaved.push(change)
      await turns.take(this.save)
      if (retries.size > 0) await flushStores()
    } catch (error) {
      this.report('saved', error)
    }
  }

  /** Changes that arrive during one write share the next. */
  private readonly save = async (): Promise<void> => {
    if (this.unsaved.length === 0) return
    retries.add(this.save)
    await withFileLock(this.file, async () => {
      const data = this.withUnsaved(await this.load())
      const included = this.unsaved.length
      await writeAtomically(this.file, `${JSON.stringify({ version: this.format.version, data })}\n`)
      this.unsaved.splice(0, included)
    })
    retries.delete(this.save)
    if (this.saveFailed)
      this.notify({ tone: 'success', topic: this.file, message: `${this.format.title} could now be saved.` })
    this.saveFailed = false
  }

  private withUnsaved(stored: Data): Data {
    return this.unsaved.reduce((data, change) => change(data), stored)
  }

  private async inspect(): Promise<{ data: Data } | { problem: 'newer' | 'damaged' }> {
    const { version, schema, initial } = this.format
    let stored: { version?: unknown; data?: unknown } = {}
    try {
      stored = Object(JSON.parse(await readFile(this.file, 'utf8'))) as typeof stored
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { data: initial }
      if (!(error instanceof SyntaxError)) throw error
    }
    const parsed = stored.version === version ? schema.safeParse(stored.data) : undefined
    if (parsed?.success) return { data: parsed.data }
    return { problem: typeof stored.version === 'number' && stored.version > version ? 'newer' : 'damaged' }
  }

  /** Needs the lock, or it could set aside the sound file that another copy of the app has just written. */
  private async load(): Promise<Data> {
    const found = await this.inspect()
    if ('data' in found) return found.data
    const aside = `${this.file}.${found.problem}-${Date.now()}`
    await rename(this.file, aside)
    const problem = found.problem === 'newer' ? 'comes from a newer Batchscope' : 'is damaged'
    const message = `A saved file ${problem}, and was set aside.\nIt is kept as ${aside}.`
    this.notify({ tone: 'warning', topic: aside, message })
    return this.format.initial
  }

  private async tidyFolder(): Promise<void> {
    const folder = path.dirname(this.file)
    if (tidiedFolders.has(folder)) return
    tidiedFolders.add(folder)
    await removeAbandoned(folder, /\.json\.([\da-f]+\.tmp|lock)$/)
  }

  private report(verb: 'read' | 'saved', error: unknown): void {
    const { code, message } = toBatchscopeError(error)
    // The usual advice is to choose another folder, which the user cannot do here.
    const reason =
      code === 'DISK_FULL'
        ? `There is no space left for ${this.file}.\nFree some space before you quit, and nothing will be lost.`
        : message
    this.saveFailed = this.unsaved.length > 0
    const topic = this.saveFailed ? this.file : undefined
    this.notify({ tone: 'danger', topic, message: `${this.format.title} could not be ${verb}.\n${reason}` })
  }
}
