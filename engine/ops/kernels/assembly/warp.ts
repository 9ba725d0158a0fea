// Pillow's `Image.transform`, in its doubles and its order of operations, so that the levels are the same.
// `matrix` holds nine doubles, which take a point of the target to the source. The target is filled beforehand, and
// pixels whose centres fall outside the source are left as they are.
// Each row is located once for all planes, as a list of places. A place is for two pixels: their indices in the source,
// which are -1 outside it, then how far across and how far down from there they lie.
import { joined } from './sixteen'

const NEAREST = 0
const BILINEAR = 1
const PLACE_BYTES = 48
/** Blending reads planes with this many copies of their edges around them. */
const BORDER = 2

/** Two whole doubles, as the integers in lanes 0 and 2. */
function integers(whole: v128): v128 {
  return f64x2.add(whole, f64x2.splat(6755399441055744))
}

function isWithin(position: v128, length: i32): v128 {
  return v128.and(f64x2.ge(position, f64x2.splat(0)), f64x2.lt(position, f64x2.splat(<f64>length)))
}

function mapped(x: v128, alongX: v128, ofRow: v128, shift: v128): v128 {
  return f64x2.add(f64x2.add(f64x2.mul(alongX, x), ofRow), shift)
}

function locate(matrix: usize, y: f64, width: i32, height: i32, border: i32, places: usize, end: usize): void {
  const a = v128.load64_splat(matrix)
  const b = f64x2.splat(load<f64>(matrix, 8) * y)
  const c = v128.load64_splat(matrix, 16)
  const d = v128.load64_splat(matrix, 24)
  const e = f64x2.splat(load<f64>(matrix, 32) * y)
  const f = v128.load64_splat(matrix, 40)
  const g = v128.load64_splat(matrix, 48)
  const h = f64x2.splat(load<f64>(matrix, 56) * y)
  const isAffine = load<f64>(matrix, 48) === 0 && load<f64>(matrix, 56) === 0
  const stride = width + 2 * border
  // Blending counts from the centre of the first pixel.
  const centre = f64x2.splat(border > 0 ? 0.5 : 0)
  let x = f64x2(0.5, 1.5)
  do {
    let u = mapped(x, a, b, c)
    let v = mapped(x, d, e, f)
    if (!isAffine) {
      u = f64x2.div(u, mapped(x, g, h, f64x2.splat(1)))
      v = f64x2.div(v, mapped(x, g, h, f64x2.splat(1)))
    }
    const outside = v128.not(v128.and(isWithin(u, width), isWithin(v, height)))
    const column = f64x2.floor((u = f64x2.sub(u, centre)))
    const row = f64x2.floor((v = f64x2.sub(v, centre)))
    const index = mapped(row, f64x2.splat(<f64>stride), column, f64x2.splat(<f64>(border * stride + border)))
    v128.store(places, v128.or(integers(index), outside))
    v128.store(places, f64x2.sub(u, column), 16)
    v128.store(places, f64x2.sub(v, row), 32)
    x = f64x2.add(x, f64x2.splat(2))
  } while ((places += PLACE_BYTES) < end)
}

function pickRow<T>(plane: usize, places: usize, end: usize, target: usize): void {
  do {
    const first = load<i32>(places)
    const second = load<i32>(places, 8)
    if (first >= 0) store<T>(target, load<T>(plane + first * sizeof<T>()))
    if (second >= 0) store<T>(target, load<T>(plane + second * sizeof<T>()), sizeof<T>())
    target += 2 * sizeof<T>()
  } while ((places += PLACE_BYTES) < end)
}

function linear(a: v128, b: v128, t: v128): v128 {
  return f64x2.add(a, f64x2.mul(f64x2.sub(b, a), t))
}

/** `b + t × (c − a + t × (2 × (a − b) + c − d + t × (b − a − c + d)))` */
function cubic(a: v128, b: v128, c: v128, d: v128, t: v128): v128 {
  const square = f64x2.sub(f64x2.add(f64x2.mul(f64x2.splat(2), f64x2.sub(a, b)), c), d)
  const cube = f64x2.add(f64x2.sub(f64x2.sub(b, a), c), d)
  const inner = f64x2.add(square, f64x2.mul(t, cube))
  return f64x2.add(b, f64x2.mul(t, f64x2.add(f64x2.sub(c, a), f64x2.mul(t, inner))))
}

/** Item `nth` from each of two addresses. `levels` holds the first four bytes of both. */
function tap<T>(first: usize, second: usize, levels: v128, nth: i32): v128 {
  if (isFloat<T>()) return v128.load64_lane(second + nth * 8, v128.load64_zero(first + nth * 8), 1)
  return f64x2.convert_low_i32x4_s(v128.and(i32x4.shr_u(levels, 8 * nth), i32x4.splat(255)))
}

/** Blends along x, from two addresses on. */
function across<T>(first: usize, second: usize, t: v128, isCubic: bool): v128 {
  const levels = v128.load32_lane(second, v128.load32_zero(first), 1)
  const a = tap<T>(first, second, levels, 0)
  const b = tap<T>(first, second, levels, 1)
  if (!isCubic) return linear(a, b, t)
  return inline.always(cubic(a, b, tap<T>(first, second, levels, 2), tap<T>(first, second, levels, 3), t))
}

function blendRow<T>(plane: usize, stride: usize, isCubic: bool, places: usize, end: usize, target: usize): void {
  do {
    const isFirstIn = load<i32>(places) >= 0
    const isSecondIn = load<i32>(places, 8) >= 0
    // An index of -1 reads the area before the planes, and its result is dropped.
    const corner = isCubic ? plane - stride - sizeof<T>() : plane
    const first = corner + load<i32>(places) * sizeof<T>()
    const second = corner + load<i32>(places, 8) * sizeof<T>()
    const t = v128.load(places, 16)
    const a = inline.always(across<T>(first, second, t, isCubic))
    const b = inline.always(across<T>(first + stride, second + stride, t, isCubic))
    let values = linear(a, b, v128.load(places, 32))
    if (isCubic) {
      const c = inline.always(across<T>(first + 2 * stride, second + 2 * stride, t, true))
      const d = inline.always(across<T>(first + 3 * stride, second + 3 * stride, t, true))
      values = inline.always(cubic(a, b, c, d, v128.load(places, 32)))
    }
    if (isFloat<T>()) {
      if (isFirstIn) v128.store64_lane(target, values, 0)
      if (isSecondIn) v128.store64_lane(target + 8, values, 1)
    } else {
      const whole = integers(f64x2.floor(values))
      const levels = joined(whole, whole, whole, whole)
      if (isFirstIn) v128.store8_lane(target, levels, 0)
      if (isSecondIn) v128.store8_lane(target + 1, levels, 2)
    }
    target += 2 * sizeof<T>()
  } while ((places += PLACE_BYTES) < end)
}

function addBorder(source: usize, width: i32, height: i32, planes: i32, itemSize: i32, target: usize): void {
  const rowBytes = width * itemSize
  for (let plane = 0; plane < planes; plane++) {
    for (let y = -BORDER; y < height + BORDER; y++, target += rowBytes + 2 * BORDER * itemSize) {
      const row = source + (plane * height + min(max(y, 0), height - 1)) * rowBytes
      memory.copy(target + BORDER * itemSize, row, rowBytes)
      for (let byte = 0; byte < BORDER * itemSize; byte++) {
        store<u8>(target + byte, load<u8>(row + (byte % itemSize)))
        store<u8>(target + BORDER * itemSize + rowBytes + byte, load<u8>(row + rowBytes - itemSize + (byte % itemSize)))
      }
    }
  }
}

/**
 * `filter` is 0 for nearest, which moves items of any size. 1 is bilinear and 2 bicubic, on uint8 or float64: they need
 * room at `bordered`, which must lie after the source.
 */
export function warp(
  source: usize,
  width: i32,
  height: i32,
  planes: i32,
  itemSize: i32,
  matrix: usize,
  filter: i32,
  places: usize,
  bordered: usize,
  target: usize,
  targetWidth: i32,
  targetHeight: i32,
): void {
  const border = filter === NEAREST ? 0 : BORDER
  if (border > 0) addBorder(source, width, height, planes, itemSize, bordered)
  const stride = (width + 2 * border) * itemSize
  const end = places + ((targetWidth + 1) >> 1) * PLACE_BYTES
  for (let y = 0; y < targetHeight; y++) {
    locate(matrix, <f64>y + 0.5, width, height, border, places, end)
    if (targetWidth & 1) store<i32>(end - PLACE_BYTES, -1, 8)
    for (let plane = 0; plane < planes; plane++) {
      const from = (border > 0 ? bordered : source) + plane * (height + 2 * border) * stride
      const to = target + (plane * targetHeight + y) * targetWidth * itemSize
      if (filter === NEAREST) {
        if (itemSize === 1) pickRow<u8>(from, places, end, to)
        else if (itemSize === 2) pickRow<u16>(from, places, end, to)
        else if (itemSize === 4) pickRow<u32>(from, places, end, to)
        else pickRow<u64>(from, places, end, to)
      } else if (itemSize === 8) blendRow<f64>(from, stride, filter !== BILINEAR, places, end, to)
      else if (filter === BILINEAR) inline.always(blendRow<u8>(from, stride, false, places, end, to))
      else inline.always(blendRow<u8>(from, stride, true, places, end, to))
    }
  }
}
