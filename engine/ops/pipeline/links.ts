import { listOf } from '../../errors/wording.js'
import { isBoxOp } from '../objects/plan.js'
import { opFor, type OpConfig } from '../registry.js'
import { invalid } from './invalid.js'
import { geometryOf, mayHavePixels, sameSides, type Configured } from './masks.js'
import { namesFields } from './parameters.js'

export interface Linkable extends Configured {
  isMask: boolean
  /** Its entry in `follow`: a leader, or null for none. */
  follow?: string | null
}

/** How a field's geometry depends on another's. */
export interface Link {
  /** The field whose crops and flips it replays before its own ops. */
  follows?: string
  /** For each of the leader's ops that moves pixels, that op as it applies to this field. */
  replays: OpConfig[]
  /** A field that moves at random, and that this one would belong to if they turned out to be of one size. */
  apartFrom?: string
}

/** How an op makes up pixels, as opposed to where it puts them. */
const SAMPLING = ['interpolation', 'fill']
const PLACES = /(^|_)(b?box(es)?|keypoints|landmarks)$/i

export function withNearest(config: OpConfig): OpConfig {
  return 'interpolation' in config ? { ...config, interpolation: 'nearest' } : config
}

/** An op as it applies to a field that follows: a fill is its leader's alone, unless it names the fields. */
function asFollowed(config: OpConfig): OpConfig {
  return withNearest('fill' in config && !namesFields(config.fill) ? { ...config, fill: 0 } : config)
}

function placing(config: OpConfig): string {
  return JSON.stringify(Object.entries(config).filter(([key]) => !SAMPLING.includes(key)))
}

function movesAtRandom({ configs }: Configured): boolean {
  return configs.some((config) => opFor(config).geometry === 'random')
}

/** A mask leads only where `follow` says so. */
function mayLead({ field, isMask }: Linkable, all: Linkable[]): boolean {
  if (field.objects) return false
  return !isMask || all.some(({ follow }) => follow === field.name)
}

function onlyScales(configs: OpConfig[]): boolean {
  return configs.every((config) => opFor(config).geometry === 'whole')
}

function outOfLine(name: string, leader: string, cause: string, fix = ''): Error {
  const key = JSON.stringify(name)
  return invalid(
    `follow.${name}`,
    `must say whether "${name}" lines up with "${leader}": ${cause}.\n` +
      `Set "follow": { ${key}: ${JSON.stringify(leader)} }${fix}, or { ${key}: null } if it is independent.`,
  )
}

/** The fields that a mask may belong to: the first of these groups that has any. */
function imagesFor(mask: Linkable, all: Linkable[]): Linkable[] {
  const possible = all.filter((one) => mayLead(one, all) && typeof one.follow !== 'string' && mayHavePixels(one.field))
  const evident = possible.filter(
    (one) => one.field.kind === 'image' || geometryOf(one).length > 0 || sameSides(one.field, mask.field),
  )
  const linked = evident.filter(({ follow }) => follow !== null)
  if (linked.some((one) => geometryOf(one).length > 0)) return linked
  return evident.length > 0 ? evident : possible.filter(({ field }) => field.kind === 'any')
}

/** The image that a mask must follow. Undefined when they line up without that. */
function imageOf(mask: Linkable, all: Linkable[]): Linkable | undefined {
  const candidates = imagesFor(mask, all)
  const [first] = candidates
  const [own, theirs] = [geometryOf(mask), candidates.flatMap(geometryOf)]
  // Fields that are only scaled line up whatever their sizes.
  if (theirs.length === 0 ? !movesAtRandom(mask) : own.length > 0 && onlyScales([...own, ...theirs])) return undefined
  const placings = new Set(candidates.map((one) => geometryOf(one).map(placing).join()))
  if (candidates.length < 2 || (placings.size === 1 && !movesAtRandom(first))) return first
  const names = listOf(candidates.map(({ field }) => `"${field.name}"`))
  const likeliest = candidates.find((one) => geometryOf(one).length > 0) ?? first
  throw outOfLine(mask.field.name, likeliest.field.name, `it is a mask, and could belong to any of ${names}`)
}

/** A follower's ops that repeat its leader's are the same moves, made once. They bring their own sampling. */
function replay(follower: Linkable, leader: Linkable): { link: Link; repeated: OpConfig[] } {
  const leading = geometryOf(leader)
  const replays = leading.map(asFollowed)
  const repeated: OpConfig[] = []
  const own: OpConfig[] = []
  let next = 0
  for (const config of geometryOf(follower)) {
    const at = leading.findIndex((led, place) => place >= next && placing(led) === placing(config))
    // After a move of its own, only an op that keeps the size means the same as it does on the leader.
    if (at < 0 || (own.length > 0 && opFor(config).output)) own.push(config)
    else if (opFor(config).spoilsMasks && !follower.isMask && !follower.field.objects) {
      throw invalid(
        `transforms.${follower.field.name}`,
        `has ${config.op}, and can get only its moves from "${leader.field.name}", not its colours.\n` +
          'Remove it there to get the moves alone, or set this field to null in "follow" to give it draws of its own.',
      )
    } else {
      replays[at] = follower.isMask ? withNearest(config) : config
      repeated.push(config)
      next = at + 1
    }
  }
  const chosen = follower.follow !== undefined
  const stray = own.find((config) => (chosen ? opFor(config).geometry === 'random' : !onlyScales([config])))
  if (!stray) return { link: { follows: leader.field.name, replays }, repeated }
  const cause = `its ${stray.op} is not among that field's ops`
  throw outOfLine(follower.field.name, leader.field.name, cause, ` and remove the ${stray.op}`)
}

function keepApart(one: Linkable, all: Linkable[]): Link {
  const moving = all.filter(
    (other) => other !== one && mayLead(other, all) && other.follow === undefined && movesAtRandom(other),
  )
  // Of two that move at random, the later one is asked about.
  const leader = moving.find((other) => !movesAtRandom(one) || all.indexOf(other) < all.indexOf(one))
  if (!leader || !mayHavePixels(one.field)) return { replays: [] }
  const { name } = leader.field
  if (one.field.kind === 'image' || geometryOf(one).length > 0 || sameSides(one.field, leader.field)) {
    throw outOfLine(one.field.name, name, 'that field is cropped or flipped at random')
  }
  const isKnown = ({ field }: Linkable): boolean => field.kind !== 'any' && !field.shape.slice(-2).includes(null)
  // The check runs after the leader, and a field that draws must keep its turn.
  const canWait =
    one.configs.every((config) => !opFor(config).fixed) && all.every(({ follow }) => follow !== one.field.name)
  return { replays: [], apartFrom: canWait && !(isKnown(one) && isKnown(leader)) ? name : undefined }
}

/** Objects follow their image as soon as it has ops, since any of those may turn out to change its size. */
function linkObjects(one: Linkable, all: Linkable[]): { link: Link; repeated: OpConfig[] } {
  const { field, configs, follow } = one
  const image = all.find((other) => other.field.name === (follow === undefined ? field.objects!.of : follow))
  if (!image || (image.configs.length === 0 && !image.follow)) return { link: { replays: [] }, repeated: [] }
  const leading = geometryOf(image).map(placing)
  const shared = configs.filter((config) => leading.includes(placing(config)))
  const { link, repeated } = replay({ ...one, configs: shared }, image)
  const replays = one.isMask ? link.replays : []
  return { link: { ...link, replays }, repeated: [...repeated, ...configs.filter(isBoxOp)] }
}

/** A field that only its name shows to hold boxes or keypoints cannot be moved, since its convention is unknown. */
function checkUnmoved({ field, follow }: Linkable, all: Linkable[]): void {
  const isNumeric = field.kind === 'tensor' || field.kind === 'any'
  if (follow !== undefined || !isNumeric || !PLACES.test(field.name)) return
  const image = all.find((other) => other.field !== field && geometryOf(other).length > 0)
  if (!image) return
  throw invalid(
    `follow.${field.name}`,
    `must say that "${field.name}" stays where it is while "${image.field.name}" moves: the dataset does not declare it as objects.\n` +
      `Load it from an annotation format, leave it out of "dataset.fields", or set "follow": { ${JSON.stringify(field.name)}: null }.`,
  )
}

/** Decides what a field follows, and which of its ops that makes unnecessary. Refuses what could fall out of line. */
export function linkOf(one: Linkable, all: Linkable[]): { link: Link; repeated: OpConfig[] } {
  const alone = { link: { replays: [] }, repeated: [] }
  if (one.follow === null) return alone
  if (one.field.objects) return linkObjects(one, all)
  checkUnmoved(one, all)
  const chosen = all.find(({ field }) => field.name === one.follow)
  if (chosen) return replay(one, chosen)
  if (mayLead(one, all)) return { ...alone, link: keepApart(one, all) }
  const image = imageOf(one, all)
  return image ? replay(one, image) : alone
}
