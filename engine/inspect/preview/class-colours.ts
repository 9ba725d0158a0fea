import { IGNORED } from '../../dataset/objects.js'

/* The window's `classColour` in its dark theme, which suits a mask's black ground. */

const SERIES = ['8a8cf8', '35c4b2', 'f0b040', 'f078a8', '5eb0f5', 'a0cc52', 'c28cf0', 'f5855f', 'c4a07a', '8d92a1']
const [LIGHTNESS, CHROMA, HUE_STEP] = [0.78, 0.15, 137.508]

/** The two matrices that define OKLab, from it to linear sRGB. */
const TO_CONES = [
  [0.39634, 0.2158],
  [-0.10556, -0.06385],
  [-0.08948, -1.29149],
]
const TO_LIGHT = [
  [4.07674, -3.30771, 0.23097],
  [-1.26844, 2.60976, -0.34132],
  [-0.0042, -0.70342, 1.70761],
]

/** Red, green and blue. The background is black, and the ignore index white. */
export function classLevels(id: number): ArrayLike<number> {
  if (id === 0 || id === IGNORED) return [id, id, id]
  if (id < SERIES.length) return Buffer.from(SERIES[id], 'hex')
  const hue = (id * HUE_STEP * Math.PI) / 180
  const cones = TO_CONES.map(([a, b]) => (LIGHTNESS + CHROMA * (a * Math.cos(hue) + b * Math.sin(hue))) ** 3)
  const light = TO_LIGHT.map((row) => row.reduce((sum, weight, at) => sum + weight * cones[at], 0))
  return Uint8ClampedArray.from(light, (part) => 255 * (1.055 * Math.max(part, 0) ** (1 / 2.4) - 0.055))
}
