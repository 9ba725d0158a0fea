import { useMemo, type ReactNode } from 'react'
import type { TensorPreview } from '../../../../engine/inspect/preview/preview-types.js'
import type { Raster } from '../../../../engine/media/raster.js'
import { RasterCanvas } from './RasterCanvas.js'

/** Rises steadily in lightness, so that it reads in greyscale and with any colour vision. */
const RAMP = [
  [24, 20, 64],
  [68, 62, 160],
  [46, 134, 190],
  [74, 200, 170],
  [244, 240, 150],
]
const NOT_FINITE = [255, 60, 80]

export const HEAT_GRADIENT = `linear-gradient(to right, ${RAMP.map((colour) => `rgb(${colour.join(' ')})`).join()})`

function heatRaster({ heat: { width, height, values }, range: [low, high] = [0, 0] }: TensorPreview): Raster {
  const pixels = new Uint8Array(3 * values.length)
  values.forEach((value, at) => {
    if (!Number.isFinite(value)) return pixels.set(NOT_FINITE, 3 * at)
    const place = Math.max(0, Math.min(1, (value - low) / (high - low || 1))) * (RAMP.length - 1)
    const stop = Math.min(RAMP.length - 2, Math.floor(place))
    for (let channel = 0; channel < 3; channel++) {
      const from = RAMP[stop][channel]
      pixels[3 * at + channel] = from + (RAMP[stop + 1][channel] - from) * (place - stop)
    }
  })
  return { width, height, channels: 3, pixels }
}

export function HeatMap({ tensor, label }: { tensor: TensorPreview; label?: string }): ReactNode {
  const raster = useMemo(() => heatRaster(tensor), [tensor])
  const { width, height } = raster
  // A long, thin matrix would be a hairline at its own proportions.
  const thin = Math.max(width, height) > 4 * Math.min(width, height)
  return (
    <span className={thin ? 'heat-map heat-map-thin' : 'heat-map'}>
      <RasterCanvas raster={raster} label={label} pixelated />
    </span>
  )
}
