import { SaxesParser } from 'saxes'
import { Setback } from '../request.js'
import type { Item } from '../service.js'

export interface ListingPage {
  /** By whole key. A folder's ends in a slash. */
  items: [string, Item][]
  /** The query that asks for the next page. */
  next?: Record<string, string>
}

/** One answer of ListObjectsV2. */
export function parseListing(xml: string): ListingPage {
  const parser = new SaxesParser()
  const top: Partial<Record<string, string>> = {}
  const entries: (typeof top)[] = []
  const open: string[] = []
  parser.on('opentag', ({ name }) => {
    if (open.push(name) === 2 && (name === 'Contents' || name === 'CommonPrefixes')) entries.push({})
    if (open[0] !== 'ListBucketResult') throw new Error('It is another document')
  })
  parser.on('closetag', () => open.pop())
  parser.on('text', (text) => {
    if (open.length === 2) top[open[1]] = text
    else if (open.length === 3 && (open[1] === 'Contents' || open[1] === 'CommonPrefixes'))
      entries.at(-1)![open[2]] = text
  })
  try {
    parser.write(xml).close()
    // A server may ignore the request for escapes. One that follows it writes a space as a plus.
    const plain = (key: string): string =>
      top.EncodingType === 'url' ? decodeURIComponent(key.replaceAll('+', ' ')) : key
    const items = entries.map(({ Key, Prefix, Size, ETag }): [string, Item] => {
      if (Key === undefined || Key.endsWith('/')) return [plain(Key ?? Prefix!), { kind: 'folder' }]
      const revision = ETag?.replace(/^W\/|"/g, '')
      return [plain(Key), { kind: 'file', ...(revision && { version: { size: Number(Size), revision } }) }]
    })
    if (top.IsTruncated !== 'true') return { items }
    const { NextContinuationToken: token, NextMarker: marker } = top
    // A server that has only the first version of the call goes on from a key.
    return {
      items,
      next: token
        ? { 'continuation-token': token }
        : {
            marker: marker
              ? plain(marker)
              : items
                  .map(([key]) => key)
                  .sort()
                  .at(-1)!,
          },
    }
  } catch {
    throw new Setback('the listing was cut short, or is not from S3')
  }
}
