import { useCallback, useState, useSyncExternalStore } from 'react'
import { useSource } from '../../store/index.js'
import { peekPreview, wantPreview, type LoadedSample, type PreviewGroup } from './preview-store.js'

export type PreviewRequest = Omit<PreviewGroup, 'version'> & {
  /** The sample's place in the selection or, without one, its index. */
  position: number
}

const SIDES = [64, 96, 128, 160, 192, 256, 384, 512, 768]

/** The side to ask for to fill this many CSS pixels. There are few, so that zooming mostly finds them cached. */
export function sideFor(cssPixels: number): number {
  return SIDES.find((side) => side >= cssPixels * devicePixelRatio) ?? SIDES[SIDES.length - 1]
}

/** Undefined while it loads. When only `side` or `fields` changes, the last preview stays until the next arrives. */
export function useSamplePreview({
  split,
  selection,
  position,
  fields,
  side,
}: PreviewRequest): LoadedSample | undefined {
  const { sourceId, decode } = useSource()
  const version = JSON.stringify([sourceId, decode[split]])
  const groupId = JSON.stringify({ version, split, selection, fields, side } satisfies PreviewGroup)
  const sample = useSyncExternalStore(
    useCallback((listener) => wantPreview(groupId, position, listener), [groupId, position]),
    () => peekPreview(groupId, position),
  )
  const subject = [version, split, selection, position].join()
  const [last, setLast] = useState({ subject, sample })
  if (sample && sample !== last.sample) setLast({ subject, sample })
  return sample ?? (last.subject === subject ? last.sample : undefined)
}
