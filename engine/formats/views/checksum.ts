import { crc32 } from 'node:zlib'

/* zlib's CRC-32, for a million short names: a call into zlib, or a number's text, costs several times the sum itself. */

const LONGEST_SUMMED_HERE = 64
const ZERO = 48

const TABLE = Int32Array.from({ length: 256 }, (_, byte) => ~crc32(Uint8Array.of(byte), 0xffffffff))

function add(sum: number, byte: number): number {
  return TABLE[(sum ^ byte) & 255] ^ (sum >>> 8)
}

export function textChecksum(text: string): number {
  if (text.length > LONGEST_SUMMED_HERE) return crc32(text)
  let sum = -1
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code > 127) return crc32(text)
    sum = add(sum, code)
  }
  return ~sum >>> 0
}

function addDigits(sum: number, whole: number): number {
  return add(whole < 10 ? sum : addDigits(sum, (whole / 10) | 0), ZERO + (whole % 10))
}

/** That of the decimal digits of a whole number below 2³¹. */
export function digitsChecksum(whole: number): number {
  return ~addDigits(-1, whole) >>> 0
}
