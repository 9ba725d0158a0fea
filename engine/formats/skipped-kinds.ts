import { listOf, plural } from '../errors/wording.js'
import { mediaOf, type Media } from './fields.js'

interface Skipping {
  skipExtensions?: string[]
}

/** Files that 0.1 passed over, as torchvision's ImageFolder does with the images. */
const NEWLY_READ: Record<Media, { extensions: string[]; noun: string; leftOutBy: string }> = {
  image: {
    extensions: ['gif', 'jfif'],
    noun: 'image',
    leftOutBy: "torchvision's ImageFolder and Batchscope 0.1 leave",
  },
  audio: { extensions: ['flac', 'mp3', 'ogg', 'oga', 'opus'], noun: 'clip', leftOutBy: 'Batchscope 0.1 leaves' },
}

/** Tells whether `dataset.skipExtensions` leaves a file in. */
export function keptByExtension({ skipExtensions = [] }: Skipping): (key: string) => boolean {
  const endings = skipExtensions.map((extension) => `.${extension.replace(/^\./, '').toLowerCase()}`)
  return (key) => !endings.some((ending) => key.toLowerCase().endsWith(ending))
}

/** They change the length and the order that someone who comes from torchvision or 0.1 expects. */
export function noteNewlyRead(
  files: readonly string[],
  { skipExtensions }: Skipping,
  warn: (message: string) => void,
): void {
  const media = files.length > 0 && !skipExtensions && mediaOf(files[0])
  if (!media) return
  const { extensions, noun, leftOutBy } = NEWLY_READ[media]
  const isNew = new RegExp(`\\.(${extensions.join('|')})$`, 'i')
  const extra = files.filter((key) => isNew.test(key))
  if (extra.length === 0 || extra.length === files.length) return
  warn(
    `Read ${plural(extra.length, noun)} that ${leftOutBy} out: ${listOf(extra, 3)}. For their samples and order, ` +
      `set "dataset.skipExtensions" to ["${extensions.join('", "')}"]. To keep all, set it to [].`,
  )
}
