import { Generator } from '../../sampling/generator.js'
import { sampleSeed } from '../../sampling/seed.js'
import type { Shape } from '../../tensor/shape.js'
import { moveBoxes } from '../objects/places.js'
import { Picture } from '../picture/picture.js'
import type { Step } from '../picture/step.js'
import type { TokenNote } from '../text/types.js'
import type { Heard, ObjectBox, OpContext } from './op.js'
import { endsAt, soundTrail, type Trail } from './trail.js'

/** One sample's generator and trails. It is reused from sample to sample. */
export class SampleContext implements OpContext {
  index = 0
  epoch = 0
  field = ''
  /** Which of the field's ops that move pixels is running, from 0. */
  mover = 0
  /** The part of the field's value that is not padding, once an op has padded it. */
  realShape?: Shape
  tokens?: TokenNote
  heard?: Heard
  readonly passed = new Set<string>()
  readonly trails = new Map<string, Trail>()
  sample: Record<string, unknown> = {}
  private repeat = 0
  private readonly generator = new Generator(0)
  private seeded = false

  constructor(private readonly seed: number) {}

  begin(epoch: number, index: number, repeat: number): void {
    this.epoch = epoch
    this.index = index
    this.repeat = repeat
    this.seeded = false
    if (this.passed.size > 0) this.passed.clear()
    if (this.trails.size > 0) this.trails.clear()
  }

  /** Seeded on first use, which a pipeline with no random op never pays for. */
  get random(): Generator {
    if (!this.seeded) this.generator.reseed(sampleSeed(this.seed, this.epoch, this.index, this.repeat))
    this.seeded = true
    return this.generator
  }

  move(picture: Picture, step: Step): Picture {
    const trail = this.trails.get(this.field)
    if (trail && !endsAt(trail, picture)) trail.broken = true
    trail?.steps.push(step)
    trail?.makers.push(this.mover)
    if (!picture.isOutline) return picture.withStep(step)
    return step.kind === 'flip' ? picture : Picture.outline(step)
  }

  boxes(): ObjectBox[] {
    const trail = soundTrail(this.trails.get(this.field), this.field)
    const moved = moveBoxes(trail.boxes!, trail)
    return Array.from({ length: moved.length / 4 }, (_, row) => {
      const at = 4 * row
      return { row, left: moved[at], top: moved[at + 1], right: moved[at + 2], bottom: moved[at + 3] }
    }).filter(({ row }) => !trail.dropped?.has(row))
  }

  drop(row: number): void {
    const trail = this.trails.get(this.field)!
    trail.dropped = (trail.dropped ?? new Set<number>()).add(row)
  }
}
