import { rethrowUnlessSampleFault } from '../../errors/errors.js'
import { asBuffer } from '../../runtime/memory.js'
import { corruptError } from '../../storage/data-errors.js'
import type { FileRef } from '../../storage/file-ref.js'
import { LIMITS, limitError } from '../../storage/limits.js'
import { listFiles } from '../../storage/listing/list.js'
import { joinLocation } from '../../storage/location.js'
import { findFile, withBytes } from '../../storage/storage.js'
import { decodeText } from '../../storage/text.js'
import { formatBytes } from '../../errors/wording.js'
import { MEDIA_FILES } from '../fields.js'
import type { IndexContext } from '../format.js'

const END_BYTES = 2 ** 16

export function isImage(key: string): boolean {
  return MEDIA_FILES.image.test(key)
}

/** Every file under the root. A path or `dataset.files` may name only the annotations, or only the images. */
export async function allFiles({ root, origin, listed }: IndexContext): Promise<readonly string[]> {
  return origin === 'folder' ? listed : (await listFiles(root)).keys
}

/** The start and the end of a file, good enough to look for ASCII in. One that cannot be read has none. */
export async function endsOf(root: string, key: string): Promise<string> {
  try {
    const file = await findFile(joinLocation(root, key))
    if (!file) return ''
    return await withBytes(file, async (source) => {
      const head = await source.read(0, Math.min(source.size, END_BYTES))
      const rest = Math.min(source.size - head.length, END_BYTES)
      const text =
        asBuffer(head).toString('latin1') + asBuffer(await source.read(source.size - rest, rest)).toString('latin1')
      return text.replaceAll('\0', '').replace(/^[\xbb-\xff]+/, '')
    })
  } catch (error) {
    rethrowUnlessSampleFault(error)
    return ''
  }
}

/** A small file's text, however it was saved. */
export async function textOf(file: FileRef): Promise<string> {
  if (file.size > LIMITS.manifestBytes)
    throw limitError(file.path, `it is larger than ${formatBytes(LIMITS.manifestBytes)}`)
  const bytes = await withBytes(file, (source) => source.read(0, source.size))
  return decodeText(bytes).catch(() => {
    throw corruptError(file.path, 'it is not text', 'Save it as UTF-8.')
  })
}

export function linesOf(text: string): string[] {
  return text.split(/\r\n?|\n/).map((line) => line.trim())
}
