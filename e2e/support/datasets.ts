import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { encodePng } from '../../engine/media/testing/png.js'
import { scratchFolder } from '../../engine/testing/environment.js'

export const PHOTO_COLOURS = { blue: [20, 60, 220], red: [230, 40, 10] }

/** Twelve flat PNGs of varied sizes: indices 0 to 5 are blue, and 6 to 11 red. */
export function photoFolder(extra: Record<string, string | Uint8Array> = {}): string {
  const files = Object.entries(PHOTO_COLOURS).flatMap(([name, colour]) =>
    Array.from({ length: 6 }, (_, number) => {
      const [width, height] = [60 + 10 * number, 80 - 5 * number]
      const pixels = Uint8Array.from({ length: width * height * 3 }, (_byte, at) => colour[at % 3])
      return [`photos/${name}/${number}.png`, encodePng({ width, height, channels: 3, pixels })]
    }),
  )
  return path.join(scratchFolder({ ...Object.fromEntries(files), ...extra }), 'photos')
}

/** For a launch that needs no dataset of its own: the demo's thumbnails and statistics take seconds. */
export function smallTable(): string {
  return path.join(scratchFolder({ 'rows.csv': 'a,b\n1,2\n3,4\n' }), 'rows.csv')
}

/** Every file under a folder, with a digest of its bytes. */
export function contentsOf(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(path.join(folder, name)).isFile())
    .map(
      (name) =>
        `${name} ${createHash('sha256')
          .update(readFileSync(path.join(folder, name)))
          .digest('hex')}`,
    )
    .sort()
}
