import { isDeepStrictEqual } from 'node:util'
import { BatchscopeError } from '../../errors/errors.js'
import type { Config } from '../../config/schema.js'
import { usableCores } from '../../runtime/machine/cores.js'
import { ThreadPool } from '../../runtime/task.js'
import { previewConfig, type Position } from '../calls/batches.js'
import { BatchViewer, type ViewerThreads } from '../batches/batch-viewer.js'
import { noSound } from '../batches/sound.js'
import { CodeViewer } from '../code/code-viewer.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'

export function batchesHandlers({ workspace, openLoader, onClose }: ServiceContext): HandlersOf<'batches'> {
  let open: { viewer: BatchViewer | CodeViewer; config: Config; rank: number; worldSize: number } | undefined
  let threads: ViewerThreads | undefined
  let closing: Promise<unknown> = Promise.resolve()

  function closeViewer(): void {
    closing = Promise.allSettled([closing, open?.viewer.close()]).then(() => undefined)
    open = undefined
  }

  async function rest(): Promise<void> {
    closeViewer()
    const pools = Object.values(threads ?? {})
    threads = undefined
    await (closing = closing.then(() => Promise.all(pools.map((pool) => pool.close()))))
  }

  function viewerFor({ rank, worldSize }: Pick<Position, 'rank' | 'worldSize'>): BatchViewer | CodeViewer {
    if (open?.rank === rank && open.worldSize === worldSize) return open.viewer
    closeViewer()
    threads ??= { drawing: new ThreadPool(), counting: new ThreadPool() }
    const dataset = workspace.current()
    const config = previewConfig(dataset)
    // Each edit starts them anew, and a worker with no core of its own would only cost its start.
    const workers = Math.max(1, Math.min(config.workers!, usableCores() - 1))
    const { code } = dataset.source
    const viewer = code
      ? new CodeViewer(dataset, code)
      : new BatchViewer(dataset, config, threads, (options) =>
          openLoader({ ...dataset, config: { ...config, workers } }, { ...options, rank, worldSize }),
        )
    open = { viewer, config, rank, worldSize }
    return viewer
  }

  function tokenViewerFor(position: Position): BatchViewer {
    const viewer = viewerFor(position)
    if (viewer instanceof BatchViewer) return viewer
    throw new BatchscopeError('USAGE', 'The batches of Python code are not shown as tokens.')
  }

  workspace.onChange((dataset) => {
    if (!dataset) void rest()
    else if (open && !isDeepStrictEqual(open.config, previewConfig(dataset))) closeViewer()
  })
  workspace.onViewsLeft(() => void rest())
  onClose(rest)

  return {
    'batches.show': ({ position, ...page }, context) => viewerFor(position).show(position, page, context),
    'batches.epochs': ({ position, index, epochs, side }, { signal }) => {
      const numbers = Array.from({ length: epochs }, (_, offset) => position.epoch + offset)
      return viewerFor(position).acrossEpochs(index, numbers, side, signal)
    },
    'batches.steps': (input) => {
      const viewer = viewerFor(open ?? { rank: 0, worldSize: 1 })
      return viewer instanceof CodeViewer ? viewer.steps(input) : []
    },
    'batches.clip': ({ position, row, field }, { signal }) => {
      const viewer = viewerFor(position)
      if (viewer instanceof CodeViewer) throw noSound(field)
      return viewer.clip(position, row, field, signal)
    },
    'batches.ranks': (position, { signal }) => viewerFor(position).ranks(position, signal),
    'batches.classMix': ({ position, field }, { signal }) => viewerFor(position).classMix(position, field, signal),
    'batches.cropped': ({ position, field }, { signal }) => viewerFor(position).cropped(position, field, signal),
    'batches.tokens': ({ position, field, first }, { signal }) =>
      tokenViewerFor(position).tokens(position, field, first, signal),
    'batches.lengths': ({ position, field, maxLength }) => tokenViewerFor(position).lengths(field, maxLength),
    async 'batches.write'({ position, file }, { signal }) {
      await workspace.refuseInsideDataset(file)
      await viewerFor(position).save(position, file, signal)
    },
    'batches.rest': rest,
  }
}
