import type { IndexContext } from '../format.js'
import { appendTo } from '../splits.js'
import { stringAt } from '../string-table.js'
import { splitMemberName } from './member-table.js'
import type { IndexedShard } from './shard.js'

function anySampleHasTwo(shards: IndexedShard[], fields: string[]): boolean {
  return shards.some(({ names, starts, fields: own }) => {
    if (own.filter(({ field }) => fields.includes(field.name)).length < 2) return false
    for (let sample = 0; sample + 1 < starts.length; sample++) {
      let count = 0
      for (let at = starts[sample]; at < starts[sample + 1]; at++) {
        if (fields.includes(splitMemberName(stringAt(names, at))!.field)) count++
      }
      if (count > 1) return true
    }
    return false
  })
}

/**
 * Where each sample has a `jpg` or a `png` and never both, they are the one field `image`, as `left.jpg` and
 * `left.png` are `left.image`, and `flac` and `mp3` are `audio`. Gives the field of each such extension, unless the
 * config asks for it by itself.
 */
export function joinedMediaFields(shards: IndexedShard[], { options }: IndexContext): Map<string, string> {
  const all = new Map(shards.flatMap(({ fields }) => fields.map(({ field }) => [field.name, field.kind])))
  const groups = new Map<string, string[]>()
  for (const [name, kind] of all)
    if (kind === 'image' || kind === 'audio') appendTo(groups, name.replace(/[^.]*$/, kind), name)
  const joined = new Map<string, string>()
  for (const [field, names] of groups) {
    const isWantedApart = all.has(field) || names.some((name) => options.fields?.includes(name))
    if (names.length < 2 || isWantedApart || anySampleHasTwo(shards, names)) continue
    for (const name of names) joined.set(name, field)
  }
  return joined
}
