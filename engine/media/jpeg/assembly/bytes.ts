// A JPEG's bits come highest first, and WebAssembly loads bytes lowest first. So a stream is kept backwards, from its
// `top` down, and without the zero that the file puts after each 0xff.

function reversed(bytes: v128): v128 {
  return i8x16.shuffle(bytes, bytes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
}

/** How many of sixteen bytes come before the first 0xff. */
function plainCount(bytes: v128): u32 {
  return ctz(i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(-1))) | 0x10000)
}

/**
 * Makes a stream of a scan, and lists in `ends` the byte at which each of its intervals ends. False unless it has that
 * many, with their markers in order, and the end of the image follows.
 */
export function unstuff(from: u32, end: u32, top: u32, ends: u32, intervals: u32): bool {
  let to = top
  let interval: u32 = 0
  while (from < end) {
    const bytes = v128.load(from)
    v128.store(to - 16, inline.always(reversed(bytes)))
    const plain = inline.always(plainCount(bytes))
    if (plain === 16) {
      from += 16
      to -= 16
      continue
    }
    from += plain + 2
    to -= plain
    const marker = <u32>load<u8>(from - 1)
    if (marker === 0) {
      to--
      continue
    }
    store<u32>(ends + 4 * interval, top - to)
    if (interval + 1 === intervals) return marker === 0xd9 && from <= end
    if (marker !== 0xd0 + (interval++ & 7)) break
  }
  return false
}

/** Writes `length` bytes of a stream as a file has them, and returns where they end. */
export function stuff(top: u32, length: u32, to: u32): u32 {
  const end = top - length
  while (top > end) {
    const bytes = inline.always(reversed(v128.load(top - 16)))
    v128.store(to, bytes)
    const plain = min<u32>(inline.always(plainCount(bytes)), top - end)
    if (plain === 16) {
      top -= 16
      to += 16
    } else if (plain === top - end) {
      return to + plain
    } else {
      store<u8>(to + plain, 0, 1)
      top -= plain + 1
      to += plain + 2
    }
  }
  return to
}
