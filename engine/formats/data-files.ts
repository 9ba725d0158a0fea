import type { Progress } from '../runtime/task.js'
import { readChunks, type ByteSource } from '../storage/byte-source.js'
import { derivedFile } from '../storage/cache/unpack.js'
import type { DataFile } from '../storage/file-ref.js'
import { joinLocation } from '../storage/location.js'
import { findFile, vanishedError } from '../storage/storage.js'
import { refusePointer } from './pointers.js'

const STATS_AT_ONCE = 32

/** The sizes and times of a dataset's files. Each is asked for once, so that all of one opening sees one version. */
export class DataFiles {
  private readonly known = new Map<string, DataFile>()

  constructor(
    private readonly root: string,
    private readonly report: (update: Progress) => void,
  ) {}

  /** The size of all that have been looked up. */
  get bytes(): number {
    return [...this.known.values()].reduce((sum, { size }) => sum + size, 0)
  }

  /** Looks up listed files, many at a time, since storage may be slow to answer. */
  async fetch(keys: readonly string[]): Promise<void> {
    for (let at = 0; at < keys.length; at += STATS_AT_ONCE) {
      await Promise.all(keys.slice(at, at + STATS_AT_ONCE).map(this.lookUp))
    }
    for (const key of keys) {
      const file = this.known.get(key)
      if (file?.sequential && !file.content)
        this.known.set(key, await derivedFile(file, 'unzip', (source) => this.unzip(key, source)))
    }
  }

  private readonly lookUp = async (key: string): Promise<void> => {
    const file = await this.sidecar(key)
    if (file) await refusePointer(file)
  }

  private async *unzip(key: string, source: ByteSource): AsyncGenerator<Uint8Array> {
    let done = 0
    for await (const chunk of readChunks(source)) {
      this.report({ label: `Unpacking ${key}`, done: (done += chunk.length), total: source.size })
      yield chunk
    }
  }

  /** A file that has been looked up. */
  readonly file = (key: string): DataFile => {
    const file = this.known.get(key)
    if (file) return file
    throw vanishedError(joinLocation(this.root, key), this.root)
  }

  readonly sidecar = async (key: string): Promise<DataFile | undefined> => {
    const found = this.known.has(key) ? undefined : await findFile(joinLocation(this.root, key))
    if (found) this.known.set(key, { ...found, key })
    return this.known.get(key)
  }
}
