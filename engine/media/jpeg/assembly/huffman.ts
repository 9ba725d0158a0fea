// A table takes 16 KiB. Its entry for a code has the bits to pass, those of the value included, below a byte with the
// step: the size of a DC value, or how many coefficients an AC symbol covers. An entry of 0 stands for no code.

export const FAST_BITS: u32 = 11
export const END_OF_BLOCK: u32 = 128
const FAST_ENTRIES: u32 = 1 << FAST_BITS
/** First come the entries by the next FAST_BITS bits. Then, for each count of bits, the sum of all entries in them. */
const SUMS: u32 = 2 * FAST_ENTRIES
export const FAST_SUMS: u32 = SUMS + 2 * FAST_ENTRIES
/** For each length: the first 16 bits that are past its codes, and where its entries lie, less its first code. */
const LIMITS: u32 = FAST_SUMS + 2 * FAST_ENTRIES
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

/** Most codes are short, so passing several with one look-up halves the time. */
function addUp(table: u32): void {
  for (let count: u32 = 1; count <= FAST_BITS; count++) {
    const known = load<u32>(table + 4 * count, LIMITS) >> (16 - count)
    for (let bits: u32 = 0; bits < (<u32>1) << count; bits++) {
      let sum: u32 = bits < known ? load<u16>(table + (bits << (FAST_BITS + 1 - count))) : 0
      if (!sum) {
        sum = count === FAST_BITS ? TOO_LONG : 0
      } else if ((sum & 255) < count && sum >> 8 !== END_OF_BLOCK) {
        const rest = 1 << (count - (sum & 255))
        const more = sum + <u32>load<u16>(table + 2 * (rest + (bits & (rest - 1))), SUMS)
        if (!(more & TOO_LONG)) sum = more
      }
      store<u16>(table + 2 * ((1 << count) + bits), sum, SUMS)
    }
  }
}

/** Fills a table from the 16 counts and the symbols that a file gives. False if they hold more codes than there are. */
export function prepareTable(table: u32, counts: u32, isDc: bool): bool {
  let code: u32 = 0
  let at: u32 = 0
  let filled = table
  for (let length: u32 = 1; length <= 16; length++, code <<= 1) {
    const end = at + <u32>load<u8>(counts + length - 1)
    if (end > 256 || code + end - at >= (<u32>1) << length) return false
    store<u32>(table + 4 * length, at - code, OFFSETS)
    for (; at < end; at++, code++) {
      const symbol = <u32>load<u8>(counts + at, 16)
      const entry = entryOf(symbol, length, isDc)
      store<u16>(table + 2 * at, entry, ENTRIES)
      if (isDc && entry) store<u32>(table + 4 * symbol, (code << 8) | length, CODES)
      if (length > FAST_BITS) continue
      const until = filled + (2 << (FAST_BITS - length))
      for (; filled < until; filled += 16) v128.store(filled, i16x8.splat(<i16>entry))
      filled = until
    }
    store<u32>(table + 4 * length, code << (16 - length), LIMITS)
  }
  memory.fill(filled, 0, table + SUMS - filled)
  if (!isDc) addUp(table)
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
