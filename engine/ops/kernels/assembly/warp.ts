// Pillow's `Image.transform`, in its doubles and its order of operations, so that the levels are the same.
// `matrix` holds nine doubles, which take a point of the target to the source. The target is filled beforehand, and
// pixels whose centres fall outside the source are left as they are.

const NEAREST = 0
const BILINEAR = 1

function clip(position: i32, length: i32): i32 {
  return min(max(position, 0), length - 1)
}

function level<T>(row: usize, x: i32, width: i32): f64 {
  return <f64>load<T>(row + <usize>inline.always(clip(x, width)) * sizeof<T>())
}

function cubic(a: f64, b: f64, c: f64, d: f64, t: f64): f64 {
  return b + t * (c - a + t * (2 * (a - b) + c - d + t * (b - a - c + d)))
}

function linearRow<T>(row: usize, x: i32, width: i32, t: f64): f64 {
  const left = inline.always(level<T>(row, x, width))
  return left + (inline.always(level<T>(row, x + 1, width)) - left) * t
}

function cubicRow<T>(row: usize, x: i32, width: i32, t: f64): f64 {
  const a = inline.always(level<T>(row, x - 1, width))
  const b = inline.always(level<T>(row, x, width))
  const c = inline.always(level<T>(row, x + 1, width))
  return inline.always(cubic(a, b, c, inline.always(level<T>(row, x + 2, width)), t))
}

/** A plane's value at a point, which is counted from the centre of its first pixel. */
function blend<T>(plane: usize, width: i32, height: i32, u: f64, v: f64, filter: i32): f64 {
  const x = <i32>floor(u)
  const y = <i32>floor(v)
  const across = u - <f64>x
  const down = v - <f64>y
  const stride = <usize>width * sizeof<T>()
  const upper = plane + <usize>inline.always(clip(y, height)) * stride
  const lower = plane + <usize>inline.always(clip(y + 1, height)) * stride
  if (filter === BILINEAR) {
    const first = inline.always(linearRow<T>(upper, x, width, across))
    return first + (inline.always(linearRow<T>(lower, x, width, across)) - first) * down
  }
  return cubic(
    cubicRow<T>(plane + <usize>clip(y - 1, height) * stride, x, width, across),
    cubicRow<T>(upper, x, width, across),
    cubicRow<T>(lower, x, width, across),
    cubicRow<T>(plane + <usize>clip(y + 2, height) * stride, x, width, across),
    down,
  )
}

function warpAs<T>(
  source: usize,
  width: i32,
  height: i32,
  planes: i32,
  matrix: usize,
  filter: i32,
  target: usize,
  targetWidth: i32,
  targetHeight: i32,
): void {
  const sourcePlane = <usize>(width * height) * sizeof<T>()
  const targetPlane = <usize>(targetWidth * targetHeight) * sizeof<T>()
  const isAffine = load<f64>(matrix, 48) === 0 && load<f64>(matrix, 56) === 0
  const alongX = f64x2(load<f64>(matrix, 0), load<f64>(matrix, 24))
  const alongY = f64x2(load<f64>(matrix, 8), load<f64>(matrix, 32))
  const shift = f64x2(load<f64>(matrix, 16), load<f64>(matrix, 40))
  for (let y: f64 = 0.5; y < <f64>targetHeight; y++) {
    const ofRow = f64x2.mul(alongY, f64x2.splat(y))
    for (let x: f64 = 0.5; x < <f64>targetWidth; x++, target += sizeof<T>()) {
      let point = f64x2.add(f64x2.add(f64x2.mul(alongX, f64x2.splat(x)), ofRow), shift)
      if (!isAffine) point = f64x2.div(point, f64x2.splat(load<f64>(matrix, 48) * x + load<f64>(matrix, 56) * y + 1))
      const u = f64x2.extract_lane(point, 0)
      const v = f64x2.extract_lane(point, 1)
      if (!(u >= 0 && u < <f64>width && v >= 0 && v < <f64>height)) continue
      let from = filter === NEAREST ? source + <usize>(<i32>v * width + <i32>u) * sizeof<T>() : source
      for (let plane = 0, to = target; plane < planes; plane++, from += sourcePlane, to += targetPlane) {
        if (filter === NEAREST) store<T>(to, load<T>(from))
        else {
          const value = inline.always(blend<T>(from, width, height, u - 0.5, v - 0.5, filter))
          if (isFloat<T>()) store<f64>(to, value)
          else store<u8>(to, min(max(<i32>value, 0), 255))
        }
      }
    }
  }
}

/** `filter` is 0 for nearest, which moves items of any size. 1 is bilinear and 2 bicubic, on uint8 or float64. */
export function warp(
  source: usize,
  width: i32,
  height: i32,
  planes: i32,
  itemSize: i32,
  matrix: usize,
  filter: i32,
  target: usize,
  targetWidth: i32,
  targetHeight: i32,
): void {
  if (itemSize === 1) warpAs<u8>(source, width, height, planes, matrix, filter, target, targetWidth, targetHeight)
  else if (itemSize === 2)
    warpAs<u16>(source, width, height, planes, matrix, NEAREST, target, targetWidth, targetHeight)
  else if (itemSize === 4)
    warpAs<u32>(source, width, height, planes, matrix, NEAREST, target, targetWidth, targetHeight)
  else warpAs<f64>(source, width, height, planes, matrix, filter, target, targetWidth, targetHeight)
}
