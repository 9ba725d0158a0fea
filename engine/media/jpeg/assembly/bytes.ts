// A JPEG's bits come highest first, and WebAssembly loads bytes lowest first. So a stream is kept backwards, from its
// `top` down, and without the zero that the file puts after each 0xff.

function reversed(bytes: v128): v128 {
  return i8x16.shuffle(bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
}

/** A bit for each of sixteen bytes that is 0xff. */
function marks(bytes: v128): u32 {
  return i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(-1)))
}

/**
 * Makes a stream of a scan, and lists in `ends` the byte at which each of its intervals ends. False unless it has that
 * many, with their markers in order, and the end of the image follows.
 */
export function unstuff(from: u32, end: u32, top: u32, ends: u32, intervals: u32): bool {
  let to = top
  let interval: u32 = 0
  do {
    const bytes = v128.load(from)
    v128.store(to - 16, inline.always(reversed(bytes)))
    const found = inline.always(marks(bytes))
    if (!found) {
      from += 16
      to -= 16
      continue
    }
    from += ctz(found) + 2
    to -= ctz(found)
    const marker = <u32>load<u8>(from - 1)
    if (marker === 0) {
      to--
      continue
    }
    store<u32>(ends + 4 * interval, top - to)
    if (interval + 1 === intervals) return marker === 0xd9 && from <= end
    if (marker !== 0xd0 + (interval++ & 7)) break
  } while (from < end)
  return false
}

/** Writes `length` bytes of a stream as a file has them, and returns where they end. */
export function stuff(top: u32, length: u32, to: u32): u32 {
  const end = top - length
  do {
    const bytes = inline.always(reversed(v128.load(top - 16)))
    v128.store(to, bytes)
    const found = inline.always(marks(bytes))
    if (!found) {
      top -= 16
      to += 16
      continue
    }
    const plain = ctz(found)
    if (plain >= top - end) break
    store<u8>(to + plain, 0, 1)
    top -= plain + 1
    to += plain + 2
  } while (top > end)
  return to + top - end
}

/** Copies `length` bytes of a stream, and up to 15 more, without its first `shift` bits. */
export function copyShifted(top: u32, shift: u32, to: u32, length: u32): void {
  const end = to - length
  do {
    top -= 16
    to -= 16
    v128.store(to, v128.or(i64x2.shl(v128.load(top), shift), i64x2.shr_u(v128.load(top - 1), 8 - shift)))
  } while (to > end)
}
