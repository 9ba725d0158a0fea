import { absolutePath, readConfigFile, resolvePaths } from '../../config/file.js'
import { parseConfig } from '../../config/parse.js'
import { sampleRates } from '../../export/remarks.js'
import { BatchscopeError } from '../../errors/errors.js'
import { openSource, selectSplit } from '../../formats/open.js'
import { openBatchLoader } from '../../loader/open.js'
import type { BatchLoader, LentBatch } from '../../loader/types.js'
import { localRank, ranksOnMachine } from '../../runtime/machine/local-ranks.js'
import type { RingFile } from '../../runtime/ring-file.js'
import { PROTOCOL_VERSION, type OpenCall, type RanksCall, type Request, type StreamCall } from './protocol.js'
import { toWire } from './wire.js'

/** The share of memory and the choice of GPU follow these variables. Returns whether they changed. */
function placeOnMachine(local: OpenCall['local']): boolean {
  if (!local || (local.rank === (localRank() ?? 0) && local.worldSize === ranksOnMachine())) return false
  Object.assign(process.env, { LOCAL_RANK: String(local.rank), LOCAL_WORLD_SIZE: String(local.worldSize) })
  return true
}

/** One client's loader, and the batches that it has on lease. */
export class Session {
  private opened?: { loader: BatchLoader; reopen: () => Promise<BatchLoader> }
  private iteration?: AsyncGenerator<LentBatch, void>
  private readonly leases = new Map<number, () => void>()
  private leased = 0
  private batchesLeft = 0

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
    if (!this.opened) throw new BatchscopeError('USAGE', 'No loader is open.')
    const { loader } = this.opened
    if (request.call === 'setRanks') return this.setRanks(this.opened, request)
    if (request.call === 'sample') return this.lease(await loader.peek(0, [loader.kept[request.position]]))
    return { ...(await this.drive(loader, request)), state: loader.state() }
  }

  async close(): Promise<void> {
    await this.opened?.loader.close()
  }

  private async open({ version, config: given, split: chosen, root, rank, worldSize, local }: OpenCall) {
    if (version > PROTOCOL_VERSION) {
      throw new BatchscopeError('USAGE', 'The Python client is newer than this engine.\nUpdate Batchscope.')
    }
    placeOnMachine(local)
    const { ring, signal } = this
    const config = typeof given === 'string' ? await readConfigFile(given) : resolvePaths(parseConfig(given), '.')
    if (root !== null) config.dataset.path = absolutePath(root)
    const source = await openSource(config.dataset, { signal })
    const { split, description } = selectSplit(source, chosen ?? config.dataset.split)
    const reopen = () => openBatchLoader(config, { split, rank, worldSize, source, ring, signal })
    const { loader } = (this.opened = { loader: await reopen(), reopen })
    const { length, keptSamples, warnings, settings } = loader
    return {
      length,
      keptSamples,
      warnings,
      state: loader.state(),
      classes: source.classes,
      sampleRates: sampleRates(description, settings),
      draws: loader.draws,
      shard: settings.sampler.shard,
      dropLast: settings.dropLast,
    }
  }

  private async setRanks(opened: NonNullable<Session['opened']>, { rank, worldSize, evenBatches, local }: RanksCall) {
    if (placeOnMachine(local)) {
      await this.iteration?.return()
      await opened.loader.close()
      opened.loader = await opened.reopen()
    }
    const { loader } = opened
    loader.setRanks({ rank, worldSize, evenBatches })
    return { length: loader.length, samples: loader.samples }
  }

  private async drive(loader: BatchLoader, request: StreamCall): Promise<object> {
    const restart = request.call === 'next' && request.restart
    if (restart || request.iterating === false) {
      // Lightning leaves its loop at the last batch. Letting that epoch finish keeps the workers, and their reading ahead.
      if (restart && request.start && this.batchesLeft === 0) await this.iteration?.next().catch(() => undefined)
      await this.iteration?.return()
      this.iteration = restart ? loader.lend() : undefined
    }
    switch (request.call) {
      case 'setEpoch':
        loader.setEpoch(request.epoch)
        return {}
      case 'loadState':
        loader.loadState(request.state)
        return { batchesLeft: loader.batchesLeft }
      case 'next': {
        if (request.start) loader.loadState(request.start)
        this.batchesLeft = (restart ? loader.batchesLeft : this.batchesLeft) - 1
        const step = await this.iteration?.next()
        return step?.value ? this.lease(step.value) : {}
      }
    }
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
