import { createContext } from 'react'
import { create } from 'zustand'
import type { DecodeConfig } from '../../../engine/dataset/options.js'
import type { Field } from '../../../engine/dataset/sample.js'
import type { DrawnObject } from '../../../engine/inspect/objects/overlay-types.js'

export type Layer = 'boxes' | 'masks' | 'keypoints' | 'names'

/** What is drawn over images. It holds for all views. */
export const useLayers = create<Record<Layer, boolean>>(() => ({
  boxes: true,
  masks: true,
  keypoints: true,
  names: true,
}))

export function layerOf({ name, objects, mask }: Field, { indices }: DecodeConfig): Layer | undefined {
  if (!objects) return (indices?.includes(name) ?? mask === true) ? 'masks' : undefined
  return objects.holds === 'values' ? undefined : objects.holds === 'labels' ? 'names' : objects.holds
}

/** Says which objects the view is about. The others are drawn faintly. */
export const ObjectFocus = createContext<(object: DrawnObject) => boolean>(() => true)
