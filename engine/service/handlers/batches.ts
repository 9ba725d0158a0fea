import { isDeepStrictEqual } from 'node:util'
import type { Config } from '../../config/schema.js'
import { previewConfig, type batchesCalls, type Position } from '../calls/batches.js'
import { BatchViewer } from '../batches/batch-viewer.js'
import type { AppContext } from '../context.js'
import type { Handlers } from '../../../src/main/ipc.js'

export function batchesHandlers(app: AppContext): Handlers<typeof batchesCalls> {
  const { workspace, dialogs, window, openLoader, onQuit } = app
  let open: { viewer: BatchViewer; config: Config; rank: number; worldSize: number } | undefined
  let closing: Promise<unknown> = Promise.resolve()

  async function rest(): Promise<void> {
    closing = Promise.allSettled([closing, open?.viewer.close()]).then(() => undefined)
    open = undefined
    await closing
  }

  function viewerFor({ rank, worldSize }: Position): BatchViewer {
    if (open?.rank === rank && open.worldSize === worldSize) return open.viewer
    void rest()
    const dataset = workspace.current()
    const config = previewConfig(dataset)
    const viewer = new BatchViewer(dataset, config, (options) =>
      openLoader({ ...dataset, config }, { ...options, rank, worldSize }),
    )
    open = { viewer, config, rank, worldSize }
    return viewer
  }

  workspace.onChange((dataset) => {
    if (open && !(dataset && isDeepStrictEqual(open.config, previewConfig(dataset)))) void rest()
  })
  window.onPageGone(() => void rest())
  onQuit(rest)

  return {
    'batches.show': ({ position, ...page }, context) => viewerFor(position).show(position, page, context),
    'batches.epochs': ({ position, index, epochs, side }, { signal }) => {
      const numbers = Array.from({ length: epochs }, (_, offset) => position.epoch + offset)
      return viewerFor(position).acrossEpochs(index, numbers, side, signal)
    },
    'batches.ranks': (position, { signal }) => viewerFor(position).ranks(position, signal),
    'batches.classMix': ({ position, field }, { signal }) => viewerFor(position).classMix(position, field, signal),
    async 'batches.save'(position, { signal }) {
      const file = await dialogs.chooseTarget({
        title: 'Save the batch',
        defaultName: `epoch-${position.epoch}-batch-${position.batch}.npz`,
        filters: [{ name: 'NumPy archives', extensions: ['npz'] }],
      })
      if (file) await viewerFor(position).save(position, file, signal)
      return file
    },
    'batches.rest': rest,
  }
}
