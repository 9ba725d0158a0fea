type Checksum = (bytes: Uint8Array, before?: number) => number

/** A CRC that starts from 0 and takes each byte's highest bit first. It is worked out in the top bits of a word. */
function forwardCrc(width: number, polynomial: number): Checksum {
  const spare = 32 - width
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    let sum = byte << 24
    for (let bit = 0; bit < 8; bit++) sum = (sum << 1) ^ (sum < 0 ? polynomial << spare : 0)
    return sum
  })
  return (bytes, before = 0) => {
    let sum = before << spare
    for (let at = 0; at < bytes.length; at++) sum = (sum << 8) ^ table[(sum >>> 24) ^ bytes[at]]
    return sum >>> spare
  }
}

export const flacHeaderChecksum = forwardCrc(8, 0x07)
export const flacBlockChecksum = forwardCrc(16, 0x8005)
export const oggChecksum = forwardCrc(32, 0x04c11db7)

const LAME_TABLE = Uint16Array.from({ length: 256 }, (_, byte) => {
  let sum = byte
  for (let bit = 0; bit < 8; bit++) sum = (sum >> 1) ^ (sum & 1 ? 0xa001 : 0)
  return sum
})

export function lameChecksum(bytes: Uint8Array): number {
  let sum = 0
  for (let at = 0; at < bytes.length; at++) sum = (sum >> 8) ^ LAME_TABLE[(sum ^ bytes[at]) & 0xff]
  return sum
}
