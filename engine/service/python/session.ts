import { absolutePath, readConfigFile, resolvePaths } from '../../config/file.js'
import { parseConfig } from '../../config/parse.js'
import { BatchscopeError } from '../../errors/errors.js'
import { openSource } from '../../formats/open.js'
import { openBatchLoader } from '../../loader/open.js'
import type { LentBatch, BatchLoader } from '../../loader/types.js'
import type { RingFile } from '../../runtime/ring-file.js'
import { PROTOCOL_VERSION, type LoaderCall, type OpenCall, type Request } from './protocol.js'
import { toWire } from './wire.js'

/** One client's loader, and the batches that it has on lease. */
export class Session {
  private loader?: BatchLoader
  private iteration?: AsyncGenerator<LentBatch, void>
  private readonly leases = new Map<number, () => void>()
  private leased = 0

  constructor(
    private readonly ring: RingFile,
    private readonly signal: AbortSignal,
  ) {}

  async answer(request: Request): Promise<object> {
    for (const lease of request.release) {
      this.leases.get(lease)?.()
      this.leases.delete(lease)
    }
    if (request.call === 'open') return this.open(request)
    if (!this.loader) throw new BatchscopeError('USAGE', 'No loader is open.')
    return { ...(await this.drive(this.loader, request)), state: this.loader.state() }
  }

  async close(): Promise<void> {
    await this.loader?.close()
  }

  private async open({ version, config: given, split, root, rank, worldSize }: OpenCall): Promise<object> {
    if (version > PROTOCOL_VERSION) {
      throw new BatchscopeError('USAGE', 'The Python client is newer than this engine.\nUpdate Batchscope.')
    }
    const { ring, signal } = this
    const config = typeof given === 'string' ? await readConfigFile(given) : resolvePaths(parseConfig(given), '.')
    if (root !== null) config.dataset.path = absolutePath(root)
    const source = await openSource(config.dataset, { signal })
    const loader = (this.loader = await openBatchLoader(config, {
      split: split ?? undefined,
      rank,
      worldSize,
      source,
      ring,
      signal,
    }))
    return { length: loader.length, state: loader.state(), classes: source.classes, warnings: loader.warnings }
  }

  private async drive(loader: BatchLoader, request: LoaderCall): Promise<object> {
    const restart = request.call === 'next' && request.restart
    if (restart || !request.iterating) {
      await this.iteration?.return()
      this.iteration = restart ? loader.lend() : undefined
    }
    if (request.call === 'setEpoch') loader.setEpoch(request.epoch)
    if (request.call === 'loadState') loader.loadState(request.state)
    const step = request.call === 'next' ? await this.iteration?.next() : undefined
    return step?.value ? this.lease(step.value) : {}
  }

  private lease(lent: LentBatch): object {
    try {
      const { batch, extent } = toWire(lent.values, this.ring)
      this.leases.set(++this.leased, () => {
        lent.release()
        this.ring.release(extent)
      })
      return { lease: this.leased, batch, skipped: lent.skipped }
    } catch (error) {
      lent.release()
      throw error
    }
  }
}
