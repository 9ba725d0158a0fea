import type { SampleReader } from '../../dataset/description.js'
import { Encoded, type RawSample } from '../../dataset/sample.js'
import type { Media } from '../fields.js'
import { openBytes } from '../../storage/storage.js'
import { extentOf } from '../../storage/ahead.js'
import { memberAt, type Shard } from './member-table.js'
import { memberBytes } from './member-values.js'

export interface TarFolderState {
  media: Media
  shards: Shard[]
  /** For each sample: its shard, and its place among that shard's members. */
  shard: Uint32Array
  member: Uint32Array
  labels?: Int32Array
}

export const TAR_FOLDER_READER = import.meta.url

export function createReader({ media, shards, shard, member, labels }: TarFolderState): SampleReader {
  const sources = shards.map(({ file }) => openBytes(file))
  return {
    async read(index, fields) {
      const sample: RawSample = {}
      for (const field of fields) {
        sample[field] =
          field === media
            ? new Encoded(
                media,
                await memberBytes(sources[shard[index]], memberAt(shards[shard[index]], member[index])),
              )
            : BigInt(labels![index])
      }
      return sample
    },
    extents(index, fields) {
      const { file, offsets, sizes } = shards[shard[index]]
      return fields.includes(media) ? extentOf(file, offsets[member[index]], sizes[member[index]]) : []
    },
    key: (index) => `${shards[shard[index]].file.key}#${memberAt(shards[shard[index]], member[index]).name}`,
    file: (index) => shards[shard[index]].file.path,
    close: () => sources.forEach((source) => source.close()),
  }
}
