import { readFile, rename } from 'node:fs/promises'
import type { z } from 'zod'
import { toBatchscopeError } from '../../../engine/errors/errors.js'
import { writeAtomically } from '../../../engine/runtime/write-file.js'

export interface StoreFormat<Data> {
  version: number
  schema: z.ZodType<Data>
  /** What the store holds before its first save. */
  initial: Data
}

/** `name` is the file's path inside the user's data folder, such as `runs.json`. */
export type StoreOpener = <Data>(name: string, format: StoreFormat<Data>) => JsonStore<Data>

/** One queue for all stores: operations keep their order, and quitting has one thing to wait for. */
let queue: Promise<unknown> = Promise.resolve()

function inTurn<Result>(operation: () => Promise<Result>): Promise<Result> {
  const result = queue.then(operation)
  queue = result.catch(() => undefined)
  return result
}

export async function flushStores(): Promise<void> {
  await queue
}

/** A file of `{ version, data }`. One that is damaged or from a newer Batchscope is renamed, never overwritten. */
export class JsonStore<Data> {
  constructor(
    readonly file: string,
    private readonly format: StoreFormat<Data>,
    private readonly onSetAside: (message: string) => void,
  ) {}

  read(): Promise<Data> {
    return inTurn(() => this.load())
  }

  /** Starts from what is on disk, so that it keeps what another running copy of the app has saved. */
  update(change: (data: Data) => Data): Promise<Data> {
    return inTurn(async () => {
      const data = change(await this.load())
      await writeAtomically(this.file, `${JSON.stringify({ version: this.format.version, data })}\n`)
      return data
    })
  }

  private async load(): Promise<Data> {
    const { version, schema, initial } = this.format
    let stored: { version?: unknown; data?: unknown } = {}
    try {
      stored = Object(JSON.parse(await readFile(this.file, 'utf8'))) as typeof stored
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') return initial
      if (!(error instanceof SyntaxError)) throw toBatchscopeError(error)
    }
    const parsed = stored.version === version ? schema.safeParse(stored.data) : undefined
    if (parsed?.success) return parsed.data
    const newer = typeof stored.version === 'number' && stored.version > version
    const aside = `${this.file}.${newer ? 'newer' : 'damaged'}-${Date.now()}`
    await rename(this.file, aside)
    const problem = newer ? 'comes from a newer Batchscope' : 'is damaged'
    this.onSetAside(`A saved file ${problem}, and was set aside.\nIt is kept as ${aside}.`)
    return initial
  }
}
