import { ArrowLeftRight, ArrowUpDown } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Preview } from '../../../engine/inspect/preview/preview-types.js'
import type { Crop } from '../../../engine/loader/types.js'
import type { MaskExtent, SampleCell } from '../../../engine/service/calls/batches.js'
import { Picture, sideFor, useSamplePreview } from '../browse/preview/index.js'
import { layerOf, type Layer } from '../objects/layers.js'
import { isSound, SoundPicture } from '../sound/BatchSound.js'
import { useLoadedFields, useSource } from '../store/index.js'
import { formatShare } from './TensorsCard.js'

export function describeCrop({
  width,
  height,
  left,
  top,
  sourceWidth,
  sourceHeight,
  flippedX,
  flippedY,
}: Crop): string {
  const pair = (a: number, b: number, between: string): string => Math.round(a) + between + Math.round(b)
  const flips = [flippedX && ', flipped left to right', flippedY && ', flipped top to bottom'].filter(Boolean).join('')
  return `Crop ${pair(width, height, '×')} at (${pair(left, top, ', ')}) of ${pair(sourceWidth, sourceHeight, '×')}${flips}`
}

/** Drawn in the image's own pixels, and fitted to its box in the same way as the picture beneath it. */
function CropOutline({ crop }: { crop: Crop }): ReactNode {
  const { sourceWidth, sourceHeight } = crop
  const [x, y] = [Math.max(0, crop.left), Math.max(0, crop.top)]
  const width = Math.max(0, Math.min(sourceWidth, crop.left + crop.width) - x)
  const height = Math.max(0, Math.min(sourceHeight, crop.top + crop.height) - y)
  return (
    <svg
      className="batches-overlay"
      viewBox={`0 0 ${sourceWidth} ${sourceHeight}`}
      role="img"
      aria-label={describeCrop(crop)}
    >
      <path
        className="batches-outside"
        d={`M0 0H${sourceWidth}V${sourceHeight}H0Z M${x} ${y}h${width}v${height}h${-width}Z`}
      />
      <rect className="batches-crop" x={x} y={y} width={width} height={height} />
    </svg>
  )
}

export function useOriginal(index: number, field: string, size: number): Preview | undefined {
  const { split } = useSource()
  return useSamplePreview({ split, position: index, fields: [field], side: sideFor(size) })?.values.get(field)
}

/** Leaves off what the batch does not hold, or the ops would seem to have lost it. */
function withLoadedLayers(preview: Preview | undefined, loaded: (Layer | undefined)[]): Preview | undefined {
  if (preview?.kind !== 'image' || !preview.overlay) return preview
  const objects = preview.overlay.objects?.map(({ mask, keypoints, ...object }) => ({
    ...object,
    mask: loaded.includes('masks') ? mask : undefined,
    keypoints: loaded.includes('keypoints') ? keypoints : undefined,
  }))
  const regions = loaded.includes('masks') ? preview.overlay.regions : []
  return { ...preview, overlay: { ...preview.overlay, objects, regions } }
}

/** The sample as it is stored, with what the transforms took from it. */
export function Original({
  index,
  field,
  crop,
  size,
}: {
  index: number
  field: string
  crop?: Crop
  size: number
}): ReactNode {
  const { split, decode } = useSource()
  const loaded = useLoadedFields().map((each) => layerOf(each, decode[split]))
  const preview = withLoadedLayers(useOriginal(index, field, size), loaded)
  return (
    <span className="batches-picture">
      <Picture preview={preview} width={size} height={size} />
      {preview?.kind === 'image' && crop && <CropOutline crop={crop} />}
    </span>
  )
}

/** One sample of the batch tensor, with its padding tinted. */
export function Transformed({ cell: { preview, crop, mask }, size }: { cell: SampleCell; size: number }): ReactNode {
  const { width = 1, height = 1 } = preview.kind === 'image' ? preview.raster : {}
  return (
    <span className="batches-picture batches-transformed">
      <Picture preview={preview} width={size} height={size} />
      {mask?.height !== undefined && (
        <svg
          className="batches-overlay"
          viewBox={`0 0 ${width} ${height}`}
          role="img"
          aria-label={`${formatShare(1 - mask.share)} padding`}
        >
          <path
            className="batches-padding"
            d={`M0 0H${width}V${height}H0Z M0 0H${mask.width * width}V${mask.height * height}H0Z`}
          />
        </svg>
      )}
      <span className="batches-flips">
        {crop?.flippedX && <ArrowLeftRight aria-hidden />}
        {crop?.flippedY && <ArrowUpDown aria-hidden />}
      </span>
    </span>
  )
}

export function MaskBar({ mask: { share, width } }: { mask: MaskExtent }): ReactNode {
  const label = `Mask: ${formatShare(1 - share)} padding`
  return (
    <span className="batches-mask" role="img" aria-label={label} title={label}>
      <span style={{ width: `${100 * share}%`, marginLeft: width === 0 ? 'auto' : undefined }} />
    </span>
  )
}

/** Any value of a sample, small enough for a table's cell. */
export function CellValue({ cell }: { cell: SampleCell }): ReactNode {
  const { preview, mask } = cell
  if (isSound(cell)) return <SoundPicture cell={cell} />
  if (preview.kind === 'image') return <Transformed cell={cell} size={48} />
  if ('text' in preview)
    return (
      <span className="batches-text" title={preview.text}>
        {preview.text}
        {preview.clipped && '…'}
      </span>
    )
  const numbers = preview.kind === 'tensor' && preview.shape.length === 1 ? preview.corner[0] : undefined
  const more = preview.kind === 'tensor' && preview.shape[0] > (numbers?.length ?? 0)
  return (
    <span className="batches-value">
      {numbers ? (
        <span className="mono truncate">
          {numbers.join(', ')}
          {more && ', …'}
        </span>
      ) : (
        <Picture preview={preview} width={240} height={preview.kind === 'missing' ? 24 : 40} />
      )}
      {mask && <MaskBar mask={mask} />}
    </span>
  )
}
