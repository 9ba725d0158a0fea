import type { Objects } from '../../dataset/objects.js'
import type { Field } from '../../dataset/sample.js'

export type Skeleton = Omit<Extract<Objects, { holds: 'keypoints' }>, 'of' | 'holds'> & { count: number }

export function boxesField(of = 'image'): Field {
  const objects = { of, holds: 'boxes', format: 'xyxy' } as const
  return { name: 'boxes', kind: 'tensor', dtype: 'float32', shape: [null, 4], objects }
}

export function labelsField(classes: string[], of = 'image'): Field {
  const named = classes.length > 0 && { classes }
  return { name: 'labels', kind: 'tensor', dtype: 'int64', shape: [null], ...named, objects: { of, holds: 'labels' } }
}

export function flagField(name: string, of = 'image'): Field {
  return { name, kind: 'tensor', dtype: 'bool', shape: [null], objects: { of, holds: 'values' } }
}

export function masksField(): Field {
  const objects = { of: 'image', holds: 'masks' } as const
  return { name: 'masks', kind: 'tensor', dtype: 'uint8', shape: [null, null, null], onRequest: true, objects }
}

export function keypointsField({ count, ...skeleton }: Skeleton): Field {
  const objects = { of: 'image', holds: 'keypoints', ...skeleton } as const
  return { name: 'keypoints', kind: 'tensor', dtype: 'float32', shape: [null, count, 3], onRequest: true, objects }
}

export function classMaskField(): Field {
  return { name: 'mask', kind: 'image', dtype: 'uint8', shape: [3, null, null], mask: true }
}
