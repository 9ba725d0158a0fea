import type { ReactNode } from 'react'
import { useSource } from '../../store/index.js'
import { visualFields } from '../fields.js'
import { Picture } from './Picture.js'
import { sideFor, useSamplePreview } from './use-sample-preview.js'

interface SampleThumbnailProps {
  split: string
  index: number
  /** By default, the field that Browse's grid shows. A field of objects is shown on its image. */
  field?: string
  /** The side of the square, in CSS pixels. */
  size: number
}

/** One sample as it is stored, before any transform. It loads only while it is mounted. */
export function SampleThumbnail({ split, index, field, size }: SampleThumbnailProps): ReactNode {
  const { fields } = useSource().splits[split]
  const image = fields.find(({ name }) => name === field)?.objects?.of
  const name = image ?? field ?? (visualFields(fields)[0] ?? fields[0]).name
  const sample = useSamplePreview({ split, position: index, fields: [name], side: sideFor(size) })
  return <Picture preview={sample?.values.get(name)} width={size} height={size} />
}
