import type { TimeType } from './column-type.js'

const DAYS_IN_400_YEARS = 146_097n
const JULIAN_DAY_OF_1970 = 2_440_588n
const SECONDS_A_DAY = 86_400n

function floorDivide(value: bigint, divisor: bigint): [quotient: bigint, rest: bigint] {
  const rest = ((value % divisor) + divisor) % divisor
  return [(value - rest) / divisor, rest]
}

/** A two's complement integer of any width. */
export function signedInteger(bytes: Uint8Array, bigEndian: boolean): bigint {
  let value = 0n
  for (let at = 0; at < bytes.length; at++)
    value = (value << 8n) | BigInt(bytes[bigEndian ? at : bytes.length - 1 - at])
  return BigInt.asIntN(8 * bytes.length, value)
}

export function spellDecimal(unscaled: bigint, scale: number): string {
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale))
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0')
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`
}

/** The calendar repeats every 400 years, which reaches dates beyond the range of Date. */
function spellDate(days: bigint): string {
  const [cycles, rest] = floorDivide(days, DAYS_IN_400_YEARS)
  const date = new Date(Number(rest) * 86_400_000).toISOString()
  const year = Number(date.slice(0, 4)) + 400 * Number(cycles)
  const sign = year < 0 ? '-' : year > 9999 ? '+' : ''
  return sign + String(Math.abs(year)).padStart(sign ? 6 : 4, '0') + date.slice(4, 10)
}

function spellClock(count: bigint, digits: number): string {
  const [whole, fraction] = floorDivide(count, 10n ** BigInt(digits))
  const clock = [whole / 3600n, (whole / 60n) % 60n, whole % 60n].map((part) => String(part).padStart(2, '0')).join(':')
  return digits > 0 ? `${clock}.${String(fraction).padStart(digits, '0')}` : clock
}

/** The stored count of the type's units since 1970, or since midnight. */
export function timeCount(view: DataView, slot: number, width: number): bigint {
  if (width === 4) return BigInt(view.getInt32(4 * slot, true))
  const low = view.getBigInt64(width * slot, true)
  if (width === 8) return low
  const days = BigInt(view.getInt32(12 * slot + 8, true)) - JULIAN_DAY_OF_1970
  const [microseconds, nanoseconds] = floorDivide(days * SECONDS_A_DAY * 10n ** 9n + low, 1000n)
  // Spark lets its 64-bit count of microseconds wrap when it writes a far date, and again when it reads one.
  return BigInt.asIntN(64, microseconds) * 1000n + nanoseconds
}

/** ISO 8601, with every digit that the type stores. */
export function spellTime(count: bigint, { kind, width, digits, zoned }: TimeType): string {
  if (kind === 'time') return spellClock(count, digits)
  if (kind === 'date' && width === 4) return spellDate(count)
  const [days, rest] = floorDivide(count, SECONDS_A_DAY * 10n ** BigInt(digits))
  return kind === 'date' ? spellDate(days) : `${spellDate(days)}T${spellClock(rest, digits)}${zoned ? 'Z' : ''}`
}
