import { listOf } from '../../../errors/wording.js'
import { nameOf } from '../../folder/tree.js'
import type { IndexContext } from '../../format.js'
import { questionError, type Offer } from '../../question.js'
import { groupBySplit } from '../../splits.js'

/** A split's annotation files. The first gives its samples and objects. */
export interface CocoKeys {
  main: string
  keypoints?: string
  captions?: string
}

/** By their names, those that are the likeliest to be wanted last. Any other file is taken for instances. */
const ROLES = [/panoptic/i, /image_info/i, /stuff/i, /caption/i, /keypoint/i]
const [CAPTIONS, KEYPOINTS] = ROLES.slice(-2)

function rankOf(key: string): number {
  const role = ROLES.findIndex((pattern) => pattern.test(nameOf(key)))
  return role < 0 ? ROLES.length : role
}

function likeliest(keys: string[]): string[] {
  const best = Math.max(...keys.map(rankOf))
  return keys.filter((key) => rankOf(key) === best)
}

/** The files of other splits that go with `key` differ from it only in the split's word. */
function offerFor(key: string, groups: Map<string, string[]>): Offer {
  const pattern = (name: string): string => name.replace(/train(ing)?|val(id(ation)?)?|test/gi, '')
  const files = [...groups].flatMap(([split, keys]) => {
    const own = likeliest(keys)
    const chosen = own.length === 1 ? own[0] : own.find((other) => pattern(other) === pattern(key))
    return chosen === undefined ? [] : [[split, chosen] as const]
  })
  return { title: listOf(files.map(([, file]) => file)), dataset: { files: Object.fromEntries(files) } }
}

export function chooseFiles(context: IndexContext): Map<string, CocoKeys> {
  const groups = groupBySplit(context)
  const chosen = new Map<string, CocoKeys>()
  for (const [split, keys] of groups) {
    const [main, ...rivals] = likeliest(keys)
    if (rivals.length > 0) {
      const cause = `split "${split}" has several annotation files: ${listOf([main, ...rivals])}`
      const offers = [main, ...rivals].map((key) => offerFor(key, groups))
      throw questionError(context.root, cause, offers, 'Open one, or give each split its own in "dataset.files".')
    }
    const only = (role: RegExp): string | undefined => {
      const found = keys.filter((key) => key !== main && role.test(nameOf(key)))
      return found.length === 1 ? found[0] : undefined
    }
    const own = { main, keypoints: only(KEYPOINTS), captions: only(CAPTIONS) }
    const unread = keys.filter((key) => !Object.values(own).includes(key))
    if (unread.length > 0) context.warn(`Read ${main}, and left out ${listOf(unread)}.`)
    chosen.set(split, own)
  }
  return chosen
}
