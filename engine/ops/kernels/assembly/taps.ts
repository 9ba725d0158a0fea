// The twin of `axisTaps` in picture/taps.ts. Until V8 has compiled that, it takes longer than the resize.

const ONE: i32 = 1 << 14

function weightAt(distance: f64, isCubic: bool): f64 {
  if (!isCubic) return (1 - distance + abs(1 - distance)) / 2
  if (distance < 1) return (1.5 * distance - 2.5) * distance * distance + 1
  return distance < 2 ? ((-0.5 * distance + 2.5) * distance - 4) * distance + 2 : 0
}

/** Writes 0, 1, 2 and so on. */
export function numberPositions(positions: usize, outputs: i32): void {
  for (let output = 0; output < outputs; output++) store<i32>(positions + 4 * output, output)
}

/**
 * Turns each resampled position in `starts` into the window position of its first tap, and writes `count` weights for
 * it, of which `taps` can differ from 0. With a `reach` of 0 each position copies the pixel that it names.
 */
export function weighTaps(
  starts: usize,
  outputs: i32,
  weights: usize,
  count: i32,
  taps: i32,
  length: i32,
  resized: i32,
  reach: i32,
  exact: usize,
): void {
  const scale = <f64>length / <f64>resized
  const support = <f64>reach * max<f64>(1, scale)
  const step = 1 / max<f64>(1, scale)
  memory.fill(weights, 0, 2 * outputs * count)
  for (const end = starts + 4 * outputs; starts < end; starts += 4, weights += 2 * count) {
    const position = load<i32>(starts)
    if (position < 0) store<i32>(starts, 0)
    else if (reach === 0) store<i16>(weights, ONE)
    else {
      const centre = (<f64>position + 0.5) * scale
      const first = <i32>max<f64>(0, centre - support + 0.5)
      store<i32>(starts, first)
      let total: f64 = 0
      for (let tap = 0; tap < taps; tap++) {
        const distance = abs((<f64>(first + tap) + 0.5 - centre) * step)
        const weight = first + tap < length ? inline.always(weightAt(distance, reach === 2)) : 0
        store<f64>(exact + 8 * tap, weight)
        total += weight
      }
      const unit = <f64>ONE / total
      let sum: f64 = 0
      for (let tap = 0, given = ONE; tap < taps; tap++) {
        sum += load<f64>(exact + 8 * tap)
        const reached = <i32>(sum * unit + <f64>ONE + 0.5)
        store<i16>(weights + 2 * tap, reached - given)
        given = reached
      }
    }
  }
}

/** Multiplies each position by `step`, and writes the least and the greatest of them to `span`. */
export function toOffsets(starts: usize, outputs: i32, step: i32, span: usize): void {
  let least = i32.MAX_VALUE
  let greatest = 0
  for (const end = starts + 4 * outputs; starts < end; starts += 4) {
    const position = load<i32>(starts)
    least = min(least, position)
    greatest = max(greatest, position)
    store<i32>(starts, position * step)
  }
  store<i32>(span, least)
  store<i32>(span, greatest, 4)
}
