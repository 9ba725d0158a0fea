import { listOf, plural } from '../errors/wording.js'

interface Skipping {
  skipExtensions?: string[]
}

/** Images that torchvision's ImageFolder passes over. */
const BEYOND_TORCHVISION = /\.(gif|jfif)$/i

/** Tells whether `dataset.skipExtensions` leaves a file in. */
export function keptByExtension({ skipExtensions = [] }: Skipping): (key: string) => boolean {
  const endings = skipExtensions.map((extension) => `.${extension.replace(/^\./, '').toLowerCase()}`)
  return (key) => !endings.some((ending) => key.toLowerCase().endsWith(ending))
}

/** They change the length and the order that someone who comes from torchvision expects. */
export function noteBeyondTorchvision(
  images: readonly string[],
  { skipExtensions }: Skipping,
  warn: (message: string) => void,
): void {
  const extra = skipExtensions ? [] : images.filter((key) => BEYOND_TORCHVISION.test(key))
  if (extra.length === 0 || extra.length === images.length) return
  warn(
    `Read ${plural(extra.length, 'image')} that torchvision's ImageFolder and Batchscope 0.1 leave out: ${listOf(extra, 3)}. ` +
      'For their samples and order, set "dataset.skipExtensions" to ["gif", "jfif"]. To keep all, set it to [].',
  )
}
