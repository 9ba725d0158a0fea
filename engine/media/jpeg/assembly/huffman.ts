// A table takes 16 KiB. Its entry for a code has the bits to pass, those of the value included, below a byte with the
// step: the size of a DC value, or how many coefficients an AC symbol covers. An entry of 0 stands for no code.

export const FAST_BITS: u32 = 11
/** The walk has 30 bits at hand for a sum and the look-up after it. */
const LONGEST_SUM: u32 = 30 - FAST_BITS
const END_OF_BLOCK: u32 = 128
/** First come the entries by the next FAST_BITS bits. Then, for each count of bits, the sum of all entries in them. */
const SUMS: u32 = 2 << FAST_BITS
export const FAST_SUMS: u32 = SUMS + (2 << FAST_BITS)
/** For each length: the first 16 bits that are past its codes, and where its entries lie, less its first code. */
const LIMITS: u32 = FAST_SUMS + (2 << FAST_BITS) + 16
const OFFSETS: u32 = LIMITS + 68
const ENTRIES: u32 = OFFSETS + 68
/** For each size of a DC value, its code, above a byte with the code's length. */
const CODES: u32 = ENTRIES + 512
/** No value in an 8-bit JPEG is larger. */
const LARGEST_SIZE: u32 = 11
/** As a sum, it overruns any block, so that the code is looked up alone. */
const TOO_LONG: u32 = 64 << 8

function entryOf(symbol: u32, length: u32, isDc: bool): u32 {
  const size = isDc ? symbol : symbol & 15
  const step = isDc ? size : size === 0 && symbol !== 0xf0 ? END_OF_BLOCK : (symbol >> 4) + 1
  return size > LARGEST_SIZE ? 0 : (length + size) | (step << 8)
}

/** Writes whole vectors, so up to 14 bytes too many. */
function fill(from: u32, until: u32, entry: u32): void {
  for (; from < until; from += 16) v128.store(from, i16x8.splat(<i16>entry))
}

/** Fills like `fill`, with `entry` plus each of the sums for `count` bits in turn, where that is not too long. */
function fillWithSums(from: u32, until: u32, entry: u32, table: u32, count: u32): void {
  const alone = i16x8.splat(<i16>entry)
  const bytes: u32 = 2 << count
  const step = min<u32>(16, bytes)
  let at: u32 = 0
  do {
    const sums = i16x8.add(alone, v128.load(table + bytes + (at & (bytes - 1)), SUMS))
    const excess = v128.and(i16x8.add(sums, i16x8.splat(<i16>(31 - LONGEST_SUM))), i16x8.splat(<i16>(TOO_LONG | 32)))
    v128.store(from + at, v128.bitselect(sums, alone, i16x8.eq(excess, i16x8.splat(0))))
    at += step
  } while (from + at < until)
}

/** Most codes are short, so passing several with one look-up halves the time. */
function addUp(table: u32, counts: u32): void {
  for (let count: u32 = 1; count <= FAST_BITS; count++) {
    const none = count === FAST_BITS ? TOO_LONG : 0
    let filled = table + SUMS + (2 << count)
    let at = table
    for (let length: u32 = 1; length <= count; length++) {
      for (const end = at + 2 * <u32>load<u8>(counts + length - 1); at < end; at += 2) {
        const entry = <u32>load<u16>(at, ENTRIES)
        const passed = entry & 255
        const until = filled + (2 << (count - length))
        if (!entry || passed > LONGEST_SUM) fill(filled, until, none)
        else if (passed >= count || entry >> 8 === END_OF_BLOCK) fill(filled, until, entry)
        else fillWithSums(filled, until, entry, table, count - passed)
        filled = until
      }
    }
    fill(filled, table + SUMS + (4 << count), none)
  }
}

/** Fills a table from the 16 counts and the symbols that a file gives. False if they hold more codes than there are. */
export function prepareTable(table: u32, counts: u32, isDc: bool): bool {
  let code: u32 = 0
  let at: u32 = 0
  let filled = table
  for (let length: u32 = 1; length <= 16; length++, code <<= 1) {
    const end = at + <u32>load<u8>(counts + length - 1)
    if (code + end - at >= (<u32>1) << length) return false
    store<u32>(table + 4 * length, at - code, OFFSETS)
    for (; at < end; at++, code++) {
      const symbol = <u32>load<u8>(counts + at, 16)
      const entry = entryOf(symbol, length, isDc)
      store<u16>(table + 2 * at, entry, ENTRIES)
      if (isDc && entry) store<u32>(table + 4 * symbol, (code << 8) | length, CODES)
      if (length > FAST_BITS) continue
      const until = filled + (2 << (FAST_BITS - length))
      fill(filled, until, entry)
      filled = until
    }
    store<u32>(table + 4 * length, code << (16 - length), LIMITS)
  }
  memory.fill(filled, 0, table + SUMS - filled)
  if (!isDc) addUp(table, counts)
  return true
}

/** The entry for the code that starts `bits`. */
export function lookUp(table: u32, bits: u64): u32 {
  const entry = <u32>load<u16>(table + 2 * <u32>(bits >> (64 - FAST_BITS)))
  if (entry) return entry
  const head = <u32>(bits >> 48)
  let length: u32 = head < load<u32>(table + 4 * FAST_BITS, LIMITS) ? 17 : FAST_BITS + 1
  while (length <= 16 && head >= load<u32>(table + 4 * length, LIMITS)) length++
  if (length > 16) return 0
  return load<u16>(table + 2 * (load<u32>(table + 4 * length, OFFSETS) + (head >> (16 - length))), ENTRIES)
}

export function codeOfSize(table: u32, size: u32): u32 {
  return load<u32>(table + 4 * size, CODES)
}
