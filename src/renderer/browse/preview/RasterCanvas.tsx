import { useLayoutEffect, useRef, type ReactNode } from 'react'
import type { Raster } from '../../../../engine/media/raster.js'

/** Images this small are nearly always enlarged, and are truer with their pixels left square. */
const PIXELATED_UP_TO = 63

/** Thumbnails pass through this in turn, and so leave no garbage. */
const scratch = new Uint32Array(512 * 512)

/** The result lasts until the next call. */
function toImageData({ width, height, channels, pixels }: Raster): ImageData {
  const count = width * height
  const words = count <= scratch.length ? scratch : new Uint32Array(count)
  const step = channels === 3 ? 1 : 0
  for (let from = 0, to = 0; to < count; from += channels) {
    words[to++] = pixels[from] | (pixels[from + step] << 8) | (pixels[from + 2 * step] << 16) | (255 << 24)
  }
  return new ImageData(new Uint8ClampedArray(words.buffer, 0, 4 * count), width, height)
}

/** Fills its parent, and keeps the raster's proportions inside it. */
export function RasterCanvas({
  raster,
  label,
  pixelated,
}: {
  raster: Raster
  label?: string
  pixelated?: boolean
}): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null)
  useLayoutEffect(() => {
    const element = canvas.current
    if (!element || raster.pixels.length === 0) return
    element.width = raster.width
    element.height = raster.height
    // The hint keeps the canvas in main memory: hundreds on the GPU would each be a layer.
    element.getContext('2d', { willReadFrequently: true })?.putImageData(toImageData(raster), 0, 0)
    // Frees the pixels now, and not whenever the element is collected.
    return () => void (element.width = 0)
  }, [raster])
  const square = pixelated ?? Math.max(raster.width, raster.height) <= PIXELATED_UP_TO
  return (
    <canvas
      ref={canvas}
      className={square ? 'raster raster-pixelated' : 'raster'}
      role="img"
      aria-label={label}
      aria-hidden={!label}
    />
  )
}
