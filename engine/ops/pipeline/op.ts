import type { z } from 'zod'
import type { Code } from '../../codegen/literals.js'
import type { Field, Value } from '../../dataset/sample.js'
import { BatchscopeError } from '../../errors/errors.js'
import type { Generator } from '../../sampling/generator.js'
import type { DType } from '../../tensor/dtype.js'
import type { Shape } from '../../tensor/shape.js'
import type { Tensor } from '../../tensor/tensor.js'
import type { MelAnalysis } from '../audio/framing.js'
import type { SincFilter } from '../audio/sinc.js'
import type { Affine } from '../kernels/render.js'
import type { Adjustment } from '../picture/adjustment.js'
import type { Picture } from '../picture/picture.js'
import type { Step } from '../picture/step.js'
import type { CompileJinja, Tokenizer, TokenNote } from '../text/types.js'
import type { SchemaKit } from './schema-kit.js'

/** A field's value on its way through the ops. */
export type Working = Value | Picture

/** What a mel spectrogram's axes and values mean. */
export interface Spectrogram {
  hopLength: number
  fMin: number
  fMax: number
  /** The power of the magnitudes that it holds. Absent once they are decibels. */
  power?: number
}

/** The waveform that a spectrogram was made from, and the frame of it at which the spectrogram now begins. */
export interface Heard {
  sound: Tensor
  start: number
}

/** A field as some ops leave it. */
export interface OutputField extends Field {
  /** After the user's own code, its dtype is a hint and its shape unknown. */
  opaque?: boolean
  /** The dtype whose range its values still have, after casts that kept them. */
  castFrom?: DType
  normalized?: boolean
  spectrogram?: Spectrogram
  /** The axes that an op has padded at their end. */
  paddedAlong?: number[]
  /** Whether boxes or other objects are loaded with it. */
  amongObjects?: true
  /** What a batch pads it with, where the field has a value of its own for that. */
  padValue?: number
  /** The columns that its ops read. */
  columns?: Field[]
  /** Whether it holds a prompt and its completion. */
  isPrompted?: boolean
  /** For ids: their tokenizer. With a `prefix`, the value has ids and labels, and a batch has those under it. */
  tokens?: { path: string; prefix?: string }
  /** For an entry of a batch: what a language model takes it for, and the name of the mask that padding gives it. */
  role?: 'input_ids' | 'labels'
  attentionMask?: string
  /** For an entry that is packed: whether the rows are filled by its lengths, or by another's. */
  packed?: 'leads' | 'follows'
}

/** One object's box, in pixels of the picture as it now is. `row` is its place in the annotations. */
export type ObjectBox = Record<'row' | 'left' | 'top' | 'right' | 'bottom', number>

export interface OpContext {
  readonly index: number
  readonly epoch: number
  readonly field: string
  /** The sample as it was read, with the columns that its ops ask for. */
  readonly sample: Record<string, unknown>
  /** Set by an op that tokenises the field. */
  tokens?: TokenNote
  /** The sample's generator, which its fields share. */
  readonly random: Generator
  /** The gates of those `randomApply` ops that apply to this sample. */
  readonly passed: Set<string>
  heard?: Heard
  /** Applies a change of geometry, and records it for the fields that follow this one. */
  move(picture: Picture, step: Step): Picture
  /** For an op that `needsBoxes`: those of the objects that are left. */
  boxes(): ObjectBox[]
  /** Takes an object out of all its fields. */
  drop(row: number): void
}

/** What an op is handed, by what it takes. A tensor may be the dataset's own memory: never write to it. */
export interface Given {
  image: Picture
  numbers: Tensor
  /** Text, or nested values. It must not be changed. */
  words: Value
  /** A copy, which it may change. */
  anything: Value
  /** The value in whatever form it has, only to be handed on. */
  nothing: Working
}

export type Takes = keyof Given

export type Apply<Input> = (value: Input, context: OpContext) => Working | Promise<Working>

/** What ops need of Node. They are handed it and do not import it, because the app's sandboxed page loads them too. */
export interface Host {
  /** Refuses a value that cannot be held, before it is allocated. */
  checkSize(dtype: DType, shape: readonly number[]): void
  recolour(picture: Picture, adjustments: readonly Adjustment[]): Picture
  resample(sound: Tensor<'float32'>, filter: SincFilter, shape: Shape): Tensor<'float32'>
  melAnalyser(analysis: MelAnalysis): (sound: Tensor<'float32'>, shape: Shape) => Tensor<'float32'>
  /** Replaces each value by `factor` × its log₁₀, or that of `least` where that is more. */
  logarithm(values: Tensor<'float32'>, least: number, factor: number): void
  /** Filters along x and y with these weights. */
  blur(picture: Picture, across: Float32Array, down: Float32Array): Picture
  loadTokenizer(path: string): Promise<Tokenizer>
  loadJinja(): Promise<CompileJinja>
  /** The parser that keeps numbers and keys as they are written. */
  loadJsonParser(): Promise<(text: string) => Value>
  /** The default export of the user's module. */
  loadTransform(file: string): Promise<(value: Value, context: object) => Promise<Value>>
}

/** What a path parameter points to. A `module` is the user's own code. */
export type FileRole = 'tokenizer' | 'module'

export interface TorchForm {
  /**
   * What `code` is called with.
   * - `image`: a Pillow image where the values allow one, and otherwise as `planes`.
   * - `planes`: a `[C, H, W]` tensor. `unit planes`: the same, as `ToTensor` scales it.
   * - `value`: the field's own form. `any`: whichever of these it has.
   */
  on: 'image' | 'planes' | 'unit planes' | 'value' | 'any'
  code: Code
  /** For an op that moves pixels and recolours them: what a field that follows it goes through. */
  onlyMoving?: Code
}

/** All that is known of an op. */
export interface Op<Schema extends z.ZodObject = z.ZodObject, Input extends Takes = Takes, Config = z.output<Schema>> {
  /** Its parameters, under torchvision's names, and its own name as `op`. */
  schema: (kit: SchemaKit) => Schema
  paths?: { [Key in keyof Config]?: FileRole }
  takes: Input
  /** Whether it makes its value from columns alone, so that its field may be a new one. */
  makes?: true
  /** The names of the columns that it reads, among the dataset's `fields`. */
  columns?(config: Config, fields: readonly Field[]): string[]
  /** Whether it works on colours or brightness, which a mask's class ids are not. */
  spoilsMasks?: true
  /** For an op that moves pixels: whether it keeps the whole picture, keeps a fixed part, or draws. */
  geometry?: 'whole' | 'part' | 'random'
  /** Whether it turns or slants the picture, which torchvision does otherwise on a tensor than Pillow does. */
  warps?: true
  /** Whether it may drop the start of a sequence. */
  movesInTime?: true
  /** Whether it reads its image's boxes. */
  needsBoxes?: true
  /** Throws `opError` when its own field does not fit. A field that only follows is not asked. */
  check?(field: OutputField, config: Config): void
  /** What the field becomes. Absent when it stays as it is. It throws `opError` when the field does not fit. */
  output?(config: Config, field: OutputField): OutputField
  /** Runs once in each worker. `field` is the op's input. */
  create(config: Config, field: OutputField, host: Host): Apply<Given[Input]> | Promise<Apply<Given[Input]>>
  /** For an op that changes the time scale: what becomes of the part of a padded value that is real. */
  realShape?(config: Config, field: OutputField): (real: Shape) => Shape
  /** For an op that is linear in each channel. The kernel or the GPU then applies it to uint8 levels, as they render. */
  affine?(config: Config, field: OutputField, channels: number): Affine
  /** Whether it changes a picture's dtype and nothing else, which the GPU can do as it renders. */
  onlyConverts?: true
  /** For an op that may draw: the ops that give the same shape in an evaluation split, as a user would write them. */
  fixed?(config: Config): object[]
  /** Its form in the PyTorch export. `file` spells a path. */
  torch(config: Config, field: OutputField, file: (path: string) => Code): TorchForm
  /** The parameters that the app gives a new one, beyond the schema's defaults. */
  start?(field?: Field): Partial<Config>
  /** Where the app puts a new one: by default before the `finishing` ops, and otherwise at the end. */
  place?: 'finishing' | 'last'
}

export function defineOp<Schema extends z.ZodObject, Input extends Takes>(op: Op<Schema, Input>): Op<Schema, Input> {
  return op
}

/** An op's own complaint. The pipeline puts the op, field and sample in front of it. */
export function opError(message: string): BatchscopeError {
  return new BatchscopeError('TRANSFORM_FAILED', message)
}

/** A fault of the config that only a sample can show. Skipping samples does not get round it. */
export function misfit(message: string): BatchscopeError {
  return new BatchscopeError('CONFIG_INVALID', message)
}
