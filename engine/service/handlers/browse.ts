import { once } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import { settingsFor } from '../../config/split-settings.js'
import { checkIndex } from '../../dataset/description.js'
import { abortedError, BatchscopeError } from '../../errors/errors.js'
import { selectSplit } from '../../formats/open.js'
import { measuresOf } from '../../inspect/measure/field-measures.js'
import { Inspector } from '../../inspect/inspector.js'
import { zipAt } from '../../storage/backends/registry.js'
import type { ServiceContext } from '../context.js'
import type { HandlersOf } from '../contract.js'
import type { OpenDataset } from '../workspace/workspace.js'

/** A view shows one selection, and may finish a few that it no longer wants. */
const KEPT_SELECTIONS = 3

function serves({ source, decode }: Inspector, dataset: OpenDataset, split: string): boolean {
  return (
    source === dataset.source && isDeepStrictEqual(decode, settingsFor(dataset.config, split, dataset.source).decode)
  )
}

export function browseHandlers({ workspace, onClose }: ServiceContext): HandlersOf<'browse'> {
  /** One for each way of decoding that the config's splits ask for, which is nearly always one. */
  const inspectors = new Set<Inspector>()
  const selections = new Map<number, Uint32Array>()
  let lastSelection = 0

  function inspectorFor(split: string): Inspector {
    const dataset = workspace.current()
    const inspector =
      [...inspectors].find((candidate) => serves(candidate, dataset, split)) ??
      new Inspector(dataset.source, settingsFor(dataset.config, split, dataset.source).decode)
    inspectors.add(inspector)
    return inspector
  }

  function indicesOf(selection: number | undefined): Uint32Array | undefined {
    if (selection === undefined) return undefined
    if (!selections.has(selection)) throw abortedError()
    return selections.get(selection)
  }

  async function closeUnused(dataset?: OpenDataset): Promise<void> {
    if (!dataset) selections.clear()
    const inUse = (inspector: Inspector): boolean =>
      dataset !== undefined && Object.keys(dataset.source.splits).some((split) => serves(inspector, dataset, split))
    const unused = [...inspectors].filter((inspector) => !inUse(inspector))
    for (const inspector of unused) inspectors.delete(inspector)
    await Promise.all(unused.map((inspector) => inspector.close()))
  }

  workspace.onChange((dataset) => void closeUnused(dataset))
  onClose(() => closeUnused())

  return {
    'browse.previews'({ split, selection, positions, fields, side }) {
      const selected = indicesOf(selection)
      if (selected) for (const position of positions) checkIndex(position, selected.length)
      const indices = selected ? positions.map((position) => selected[position]) : positions
      return inspectorFor(split).previews(split, indices, fields, side)
    },
    'browse.measures': (split) => selectSplit(workspace.current().source, split).description.fields.map(measuresOf),
    async 'browse.query'({ split, query }, options) {
      const indices = await inspectorFor(split).query(split, query, options)
      selections.set(++lastSelection, indices)
      selections.delete(lastSelection - KEPT_SELECTIONS)
      return { id: lastSelection, length: indices.length }
    },
    async 'browse.find'({ split, selection, text }) {
      const index = await inspectorFor(split).find(split, text)
      if (index === undefined) return undefined
      const position = indicesOf(selection)?.indexOf(index) ?? index
      return position < 0 ? { index } : { index, position }
    },
    'browse.statistics': (split, options) => inspectorFor(split).statistics(split, options),
    async 'browse.holdStatistics'(split, { signal }) {
      await once(signal, 'abort').finally(inspectorFor(split).holdStatistics())
    },
    'browse.audioClip': ({ split, index, field }) => inspectorFor(split).audioClip(split, index, field),
    async 'browse.file'({ split, index }) {
      const file = await inspectorFor(split).file(split, index)
      if (file === undefined) throw new BatchscopeError('PATH_NOT_FOUND', 'This sample has no file of its own.')
      return (await zipAt(file)) ?? file
    },
  }
}
