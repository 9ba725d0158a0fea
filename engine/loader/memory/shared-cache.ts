import { createHash, hash } from 'node:crypto'
import { existsSync, readFileSync, statSync } from 'node:fs'
import type { SampleReader } from '../../dataset/description.js'
import type { DecodeConfig } from '../../dataset/options.js'
import { Encoded } from '../../dataset/sample.js'
import type { Size } from '../../media/raster.js'
import { kernelInput } from '../../ops/kernels/memory.js'
import type { Picture } from '../../ops/picture/picture.js'
import type { Planned } from '../../ops/pipeline/trail.js'
import { MAX_BUFFER_BYTES } from '../../runtime/memory.js'
import { Collection, type CollectionSetup } from '../../storage/cache/collections.js'
import { COARSEST_CLOCK_MS } from '../../storage/file-ref.js'
import { isUrl } from '../../storage/location.js'
import { cropped, type Decoded, type FieldDecoder, type MediaSource } from '../decode/field-decoder.js'
import { PagedFile, pagedSize, replaceNote, writePaged } from './paged-file.js'
import { contentOf, plannableSize, readMedia } from './stored-media.js'

const NO_BYTES = new Uint8Array()

/** Stands in a sample for a file that was not read, since its stamp shows that it still has this digest. */
class Unread extends Encoded {
  constructor(
    media: Encoded['media'],
    readonly location: string,
    readonly source: Buffer,
  ) {
    super(media, NO_BYTES)
  }
}

const noteOf = (stamp: string, source: Buffer): Buffer => hash('sha256', stamp + source.toString('hex'), 'buffer')

/** Differs after any write. Undefined for a file so new that it could change again within one tick of its clock. */
function stampOf(location: string): string | undefined {
  try {
    const { size, mtimeMs, ctimeMs, ino } = statSync(location)
    return Date.now() - ctimeMs > COARSEST_CLOCK_MS ? `${size} ${mtimeMs} ${ctimeMs} ${ino}` : undefined
  } catch {
    return undefined
  }
}

/**
 * One field's decode stage, through files that all of a user's processes share. An entry is named after its sample, and
 * holds the digest of the bytes that it was decoded from. So a changed source is noticed in every format, and takes the
 * old one's place. The entry's note ties a file's stamp to that digest, which spares reading the file.
 */
export class SharedCache implements MediaSource {
  private readonly collection: Collection
  /** All that decides what the decoder gives or refuses, but for the file. */
  private readonly recipe: string
  /** The entry of the sample in hand, and the stamp that its file had before it was read. */
  private location = ''
  private stamp?: string

  constructor(
    setup: CollectionSetup,
    private readonly reader: SampleReader,
    private readonly decoder: FieldDecoder,
    decode: DecodeConfig,
  ) {
    this.collection = new Collection(setup)
    const { name, dtype, shape, mask, colours, upright, sampleRate } = decoder.field
    const recipe = [name, dtype, shape[0], mask, colours, upright, sampleRate, decoder.takesAnyRate, decode]
    this.recipe = hash('sha256', JSON.stringify(recipe))
  }

  /** Call it before a sample is read. It gives the field's value where that need not be. */
  begin(index: number): Encoded | undefined {
    const { name, kind } = this.decoder.field
    let { reader } = this
    for (; reader.viewOf; reader = reader.viewOf.reader) index = reader.viewOf.indices[index]
    const file = reader.wholeFile?.(index, name)
    const sample = `${this.recipe} ${file ?? `${reader.file?.(index)} ${reader.key(index)}`}`
    this.location = this.collection.locationOf(hash('sha256', sample).slice(0, 32))
    const stamp = (this.stamp = file && !isUrl(file) ? stampOf(file) : undefined)
    if (!file || !stamp) return undefined
    return PagedFile.with(this.location, ({ note, source }) =>
      note.equals(noteOf(stamp, source)) ? new Unread(kind as Encoded['media'], file, source) : undefined,
    )
  }

  image(file: Encoded, index: number, plan: (size: Size) => Planned): Decoded {
    // Decoding only the region is cheaper for one that is not there, and would not fit.
    if (!(file instanceof Unread) && !this.mayWrite()) return this.decoder.image(file, index, plan)
    let planned: Planned | undefined
    const source = this.sourceOf(file)
    const hit = this.find(file, source, (stored) => {
      const size = plannableSize(stored)
      planned = size && plan(size)
      return readMedia(stored, planned?.region)
    })
    const decoded = hit ?? this.decodeImage(...this.withBytes(file, source))
    if (planned && !hit) decoded.value = cropped(decoded.value as Picture, planned.region)
    decoded.planned = planned
    return decoded
  }

  async clip(file: Encoded): Promise<Decoded> {
    const source = this.sourceOf(file)
    const hit = this.find(file, source, readMedia)
    if (hit) return hit
    const [read, digest] = this.withBytes(file, source)
    return this.keep(await this.decoder.clip(read), digest)
  }

  private decodeImage(file: Encoded, source: Buffer): Decoded {
    return this.keep(this.decoder.wholeImage(file, kernelInput), source)
  }

  private find(
    file: Encoded,
    source: Buffer,
    read: (stored: PagedFile) => Decoded['value'] | undefined,
  ): Decoded | undefined {
    return PagedFile.with(this.location, (stored) => {
      const value = stored.source.equals(source) ? read(stored) : undefined
      if (value && this.stamp && !(file instanceof Unread)) replaceNote(this.location, noteOf(this.stamp, source))
      return value && { value, planned: undefined, byteLength: stored.byteLength, fromCache: true }
    })
  }

  private keep(decoded: Decoded, source: Buffer): Decoded {
    const { location, stamp } = this
    const content = contentOf(decoded.value, source)
    if (content.bytes.length <= MAX_BUFFER_BYTES && this.mayWrite()) {
      const note = stamp ? noteOf(stamp, source) : undefined
      this.collection.write(location, pagedSize(content), () => writePaged(location, content, note))
    }
    return decoded
  }

  private mayWrite(): boolean {
    return this.collection.hasRoom || existsSync(this.location)
  }

  private sourceOf(file: Encoded): Buffer {
    if (file instanceof Unread) return file.source
    return createHash('sha256')
      .update(`${this.recipe} ${JSON.stringify(file.drawnOn)} `)
      .update(file.bytes)
      .digest()
  }

  /** An entry may prove damaged, or be removed, after `begin` has seen it. */
  private withBytes(file: Encoded, source: Buffer): [Encoded, source: Buffer] {
    if (!(file instanceof Unread)) return [file, source]
    const read = new Encoded(file.media, readFileSync(file.location))
    return [read, this.sourceOf(read)]
  }
}
