import { createHash } from 'node:crypto'
import { existsSync, readFileSync, statSync } from 'node:fs'
import type { SampleReader } from '../../dataset/description.js'
import type { DecodeConfig } from '../../dataset/options.js'
import { Encoded, type Field } from '../../dataset/sample.js'
import type { Size } from '../../media/raster.js'
import { takesAnyRate } from '../../ops/audio/rates.js'
import { kernelInput } from '../../ops/kernels/memory.js'
import type { Picture } from '../../ops/picture/picture.js'
import type { FieldPlan } from '../../ops/pipeline/plan.js'
import type { Planned } from '../../ops/pipeline/trail.js'
import { MAX_BUFFER_BYTES } from '../../runtime/memory.js'
import { Collection, type CollectionSetup } from '../../storage/cache/collections.js'
import { COARSEST_CLOCK_MS } from '../../storage/file-ref.js'
import { isUrl } from '../../storage/location.js'
import type { Tensor } from '../../tensor/tensor.js'
import type { FieldDecoder } from '../decode/field-decoder.js'
import { PagedFile, pagedSize, replaceNote, writePaged } from './paged-file.js'
import { contentOf, cropped, plannableSize, readMedia } from './stored-media.js'

export interface Found {
  value: Picture | Tensor
  /** Set where the value is a picture of just the planned region. */
  planned?: Planned
  isHit: boolean
  /** What all of it takes, decoded. */
  byteLength: number
}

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

const digestOf = (text: string, bytes: Uint8Array): Buffer => createHash('sha256').update(text).update(bytes).digest()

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
export class SharedCache {
  private readonly collection: Collection
  private readonly field: Field
  /** All that decides what the decoder gives or refuses, but for the file. */
  private readonly recipe: string
  /** The entry of the sample in hand, and the stamp that its file had before it was read. */
  private location = ''
  private stamp?: string

  constructor(
    setup: CollectionSetup,
    private readonly reader: SampleReader,
    private readonly decoder: FieldDecoder,
    { input, ops }: FieldPlan,
    decode: DecodeConfig,
  ) {
    this.collection = new Collection(setup)
    this.field = input
    const { name, dtype, shape, mask, colours, upright, sampleRate } = input
    const anyRate = input.kind === 'audio' && takesAnyRate(ops.map(({ config }) => config))
    const recipe = JSON.stringify([name, dtype, shape[0], mask, colours, upright, sampleRate, anyRate, decode])
    this.recipe = digestOf(recipe, NO_BYTES).toString('hex')
  }

  /** Call it before a sample is read. It gives the field's value where that need not be. */
  begin(index: number): Encoded | undefined {
    let { reader } = this
    for (; reader.viewOf; reader = reader.viewOf.reader) index = reader.viewOf.indices[index]
    const file = reader.wholeFile?.(index, this.field.name)
    const sample = `${this.recipe} ${file ?? `${reader.file?.(index)} ${reader.key(index)}`}`
    this.location = this.collection.locationOf(createHash('sha256').update(sample).digest('hex').slice(0, 32))
    const stamp = (this.stamp = file && !isUrl(file) ? stampOf(file) : undefined)
    if (!file || !stamp) return undefined
    return PagedFile.with(this.location, ({ note, source }) =>
      note.equals(digestOf(stamp, source)) ? new Unread(this.field.kind as Encoded['media'], file, source) : undefined,
    )
  }

  /**
   * `plan` may be asked which region of the image is needed. Undefined, with nothing asked, for one that is not there
   * and would not fit: decoding only its region is then cheaper.
   */
  image(file: Encoded, plan: (size: Size) => Planned): Found | undefined {
    if (!(file instanceof Unread) && !this.mayWrite()) return undefined
    let planned: Planned | undefined
    const source = this.sourceOf(file)
    const hit = this.find(file, source, (stored) => {
      const size = plannableSize(stored)
      planned = size && plan(size)
      return readMedia(stored, planned?.region)
    })
    if (hit) return { ...hit, planned }
    const [read, digest] = this.withBytes(file, source)
    const found = this.keep(this.decoder.decode(read, kernelInput), digest)
    return planned ? { ...found, value: cropped(found.value as Picture, planned.region), planned } : found
  }

  async clip(file: Encoded): Promise<Found> {
    const source = this.sourceOf(file)
    const hit = this.find(file, source, readMedia)
    if (hit) return hit
    const [read, digest] = this.withBytes(file, source)
    return this.keep(await this.decoder.decodeClip(read), digest)
  }

  private find(
    file: Encoded,
    source: Buffer,
    read: (stored: PagedFile) => Found['value'] | undefined,
  ): Found | undefined {
    return PagedFile.with(this.location, (stored) => {
      const value = stored.source.equals(source) ? read(stored) : undefined
      if (value && this.stamp && !(file instanceof Unread)) replaceNote(this.location, digestOf(this.stamp, source))
      return value && { value, isHit: true, byteLength: stored.byteLength }
    })
  }

  private keep(value: Found['value'], source: Buffer): Found {
    const { location, stamp } = this
    const content = contentOf(value, source)
    if (content.bytes.length <= MAX_BUFFER_BYTES && this.mayWrite()) {
      const note = stamp ? digestOf(stamp, source) : undefined
      this.collection.write(location, pagedSize(content), () => writePaged(location, content, note))
    }
    return { value, isHit: false, byteLength: content.bytes.length }
  }

  private mayWrite(): boolean {
    return this.collection.hasRoom || existsSync(this.location)
  }

  private sourceOf(file: Encoded): Buffer {
    return file instanceof Unread
      ? file.source
      : digestOf(`${this.recipe} ${JSON.stringify(file.drawnOn)} `, file.bytes)
  }

  /** An entry may prove damaged, or be removed, after `begin` has seen it. */
  private withBytes(file: Encoded, source: Buffer): [Encoded, source: Buffer] {
    if (!(file instanceof Unread)) return [file, source]
    const read = new Encoded(file.media, readFileSync(file.location))
    return [read, this.sourceOf(read)]
  }
}
