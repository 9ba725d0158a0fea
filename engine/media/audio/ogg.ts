import { hasText } from '../bytes.js'
import { corrupt, truncated, unsupported } from '../problems.js'
import { oggChecksum } from './checksums.js'
import { READABLE } from './file.js'

export interface OggPage {
  /** The packets that end on it. */
  packets: Buffer[]
  /** The place in the sound at which the last of them ends. */
  granule: number
}

const HEADER_BYTES = 27
const FIRST_PAGE = 2
const LAST_PAGE = 4
const NO_CHECKSUM = new Uint8Array(4)

function pageAt(bytes: Buffer, start: number): Buffer {
  if (start + HEADER_BYTES > bytes.length) throw truncated('Ogg', 'it has no last page')
  if (!hasText(bytes, 'OggS', start)) throw corrupt('Ogg', `no page begins at byte ${start}`)
  const body = start + HEADER_BYTES + bytes[start + 26]
  const end = bytes.subarray(start + HEADER_BYTES, body).reduce((sum, size) => sum + size, body)
  if (end > bytes.length) throw truncated('Ogg', 'it ends within a page')
  const page = bytes.subarray(start, end)
  const sum = oggChecksum(page.subarray(26), oggChecksum(NO_CHECKSUM, oggChecksum(page.subarray(0, 22))))
  if (sum !== page.readUInt32LE(22)) throw corrupt('Ogg', `the page at byte ${start} has a wrong checksum`)
  return page
}

/** The pages of a file's one stream, but for those on which no packet ends. The libraries check no page. */
export function readOgg(bytes: Buffer): OggPage[] {
  const severalStreams = (): Error => unsupported('Ogg with several streams', READABLE)
  const pages: OggPage[] = []
  let pieces: Buffer[] = []
  let [start, previous, flags] = [0, -1, 0]
  while (!(flags & LAST_PAGE)) {
    const page = pageAt(bytes, start)
    const number = page.readUInt32LE(18)
    flags = page[5]
    if (start > 0 && flags & FIRST_PAGE) throw severalStreams()
    if (start > 0 && number !== previous + 1) throw corrupt('Ogg', `a page is missing at byte ${start}`)
    const packets: Buffer[] = []
    let at = HEADER_BYTES + page[26]
    for (const size of page.subarray(HEADER_BYTES, at)) {
      pieces.push(page.subarray(at, (at += size)))
      if (size === 255) continue
      packets.push(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces))
      pieces = []
    }
    if (packets.length > 0) pages.push({ packets, granule: Number(page.readBigInt64LE(6)) })
    start += page.length
    previous = number
  }
  if (hasText(bytes, 'OggS', start)) throw severalStreams()
  if (pages.length === 0) throw corrupt('Ogg', 'it holds no packet')
  return pages
}

/** Parts a stream's first `count` packets from the pages of its sound. */
export function splitHeaders(pages: OggPage[], count: number): { headers: Buffer[]; sound: OggPage[] } {
  const headers: Buffer[] = []
  const rest = pages.map(({ packets, granule }) => {
    const wanted = count - headers.length
    headers.push(...packets.slice(0, wanted))
    return { packets: packets.slice(wanted), granule }
  })
  if (headers.length < count) throw corrupt('Ogg', 'it lacks one of its headers')
  return { headers, sound: rest.filter(({ packets }) => packets.length > 0) }
}
