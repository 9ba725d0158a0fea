import { Tensor } from './tensor.js'

/** Sound that knows its own rate, as `[channels, frames]`. A file's integers are scaled into [−1, 1). */
export class Clip extends Tensor<'float32'> {
  constructor(
    { shape, bytes }: Pick<Tensor, 'shape' | 'bytes'>,
    readonly sampleRate: number,
  ) {
    super('float32', shape, bytes)
  }
}
