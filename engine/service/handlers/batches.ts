import { isDeepStrictEqual } from 'node:util'
import type { Config } from '../../config/schema.js'
import { previewConfig, type Position } from '../calls/batches.js'
import { BatchViewer } from '../batches/batch-viewer.js'
import { CodeViewer } from '../code/code-viewer.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'

export function batchesHandlers({ workspace, openLoader, onClose }: ServiceContext): HandlersOf<'batches'> {
  let open: { viewer: BatchViewer | CodeViewer; config: Config; rank: number; worldSize: number } | undefined
  let closing: Promise<unknown> = Promise.resolve()

  async function rest(): Promise<void> {
    closing = Promise.allSettled([closing, open?.viewer.close()]).then(() => undefined)
    open = undefined
    await closing
  }

  function viewerFor({ rank, worldSize }: Pick<Position, 'rank' | 'worldSize'>): BatchViewer | CodeViewer {
    if (open?.rank === rank && open.worldSize === worldSize) return open.viewer
    void rest()
    const dataset = workspace.current()
    const config = previewConfig(dataset)
    const { code } = dataset.source
    const viewer = code
      ? new CodeViewer(dataset, code)
      : new BatchViewer(dataset, config, (options) =>
          openLoader({ ...dataset, config }, { ...options, rank, worldSize }),
        )
    open = { viewer, config, rank, worldSize }
    return viewer
  }

  workspace.onChange((dataset) => {
    if (open && !(dataset && isDeepStrictEqual(open.config, previewConfig(dataset)))) void rest()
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
    'batches.ranks': (position, { signal }) => viewerFor(position).ranks(position, signal),
    'batches.classMix': ({ position, field }, { signal }) => viewerFor(position).classMix(position, field, signal),
    'batches.cropped': ({ position, field }, { signal }) => viewerFor(position).cropped(position, field, signal),
    async 'batches.write'({ position, file }, { signal }) {
      await workspace.refuseInsideDataset(file)
      await viewerFor(position).save(position, file, signal)
    },
    'batches.rest': rest,
  }
}
