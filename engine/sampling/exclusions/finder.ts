import { openReader, type DatasetDescription, type SampleReader } from '../../dataset/description.js'
import type { Field } from '../../dataset/sample.js'
import { digestSample } from './sample-digest.js'

/** How much may be read to look for samples by their content. */
export interface Allowance {
  samples: number
  bytes: number
}

/** Neighbouring samples of one split. */
interface Run {
  reader: SampleReader
  fields: Field[]
  start: number
  end: number
}

/** The file of a key that ends in a row number. Other keys name their sample, and give ''. */
export function fileOfRow(key: string): string {
  return /^(.+)#(?:0|[1-9]\d*)$/s.exec(key)?.[1] ?? ''
}

/** Finds the samples of a dataset by key, and by content. */
export class Finder {
  private readonly samples = new Map<string, { run: Run; index: number }>()
  private readonly runs = new Map<string, Run[]>()
  private readonly surveys = new Map<string, Map<string, string[]> | undefined>()

  private constructor(private readonly splits: Run[]) {}

  /** It will be asked only about `keys`, and the files that hold them. */
  static async open(descriptions: DatasetDescription[], keys: ReadonlySet<string>): Promise<Finder> {
    const splits = descriptions.map(async (description) => {
      return { reader: await openReader(description), fields: description.fields, start: 0, end: description.length }
    })
    const finder = new Finder(await Promise.all(splits))
    for (const key of keys) finder.runs.set(fileOfRow(key), [])
    for (const split of finder.splits) {
      for (let index = 0; index < split.end; index++) {
        const key = split.reader.key(index)
        if (keys.has(key)) finder.samples.set(key, { run: split, index })
        const runs = finder.runs.get(fileOfRow(key))
        const last = runs?.at(-1)
        if (last?.reader === split.reader && last.end === index) last.end++
        else runs?.push({ ...split, start: index, end: index + 1 })
      }
    }
    return finder
  }

  has(key: string): boolean {
    return this.samples.has(key)
  }

  *keys(): Iterable<string> {
    for (const { reader, end } of this.splits) for (let index = 0; index < end; index++) yield reader.key(index)
  }

  async digest(key: string): Promise<string | undefined> {
    const sample = this.samples.get(key)
    if (!sample) return undefined
    return (await digestSample(sample.run.reader, sample.run.fields, sample.index, fileOfRow(key) !== '')).digest
  }

  /** The keys with this digest in the file of a row, or else among all named samples. Undefined past the allowance. */
  async alike(key: string, digest: string, allowance: Allowance): Promise<string[] | undefined> {
    const file = fileOfRow(key)
    if (!this.surveys.get(file)) this.surveys.set(file, await this.survey(file, allowance))
    const survey = this.surveys.get(file)
    return survey && (survey.get(digest) ?? [])
  }

  close(): void {
    for (const { reader } of this.splits) reader.close?.()
  }

  private async survey(file: string, allowance: Allowance): Promise<Map<string, string[]> | undefined> {
    const runs = this.runs.get(file)!
    const count = runs.reduce((sum, { start, end }) => sum + end - start, 0)
    if (count > allowance.samples || allowance.bytes <= 0) return undefined
    allowance.samples -= count
    const keys = new Map<string, string[]>()
    for (const { reader, fields, start, end } of runs) {
      for (let index = start; index < end; index++) {
        const { digest, bytes } = await digestSample(reader, fields, index, file !== '')
        if ((allowance.bytes -= bytes) <= 0) return undefined
        if (!keys.has(digest)) keys.set(digest, [])
        keys.get(digest)!.push(reader.key(index))
      }
    }
    // A file's rows may be spread over splits, and which copy a row is must not depend on that.
    const rowOf = (key: string): number => Number(key.slice(file.length + 1))
    if (file !== '') for (const copies of keys.values()) copies.sort((a, b) => rowOf(a) - rowOf(b))
    return keys
  }
}
