import { opFor } from '../../ops/registry.js'
import type { CollateConfig } from '../../collate/options.js'
import { isDType, type DType } from '../../tensor/dtype.js'
import { byteCount, isFixedShape, type Shape } from '../../tensor/shape.js'
import type { FieldPlan, PlannedOp } from '../../ops/pipeline/plan.js'

/**
 * How a field gets from a worker into a batch.
 * - `rows`: its shape is fixed, so workers write it straight into its place in the stacked tensor.
 * - `loose`: workers hand over each value, and the batch is collated once all are there.
 * - `image`: workers hand over unrendered pixels, and the GPU does the rest.
 */
export type Route =
  | { kind: 'rows'; dtype: DType; shape: Shape; rowBytes: number }
  | { kind: 'loose' }
  | { kind: 'image'; dtype: 'uint8' | 'float32' | 'float16'; linear?: PlannedOp }

export interface FieldLayout extends FieldPlan {
  route: Route
}

/** Leaves a closing linear op and conversion to the shader, when what comes before them is still a uint8 image. */
function deferToDevice(plan: FieldPlan): FieldLayout | undefined {
  const ops = [...plan.ops]
  const { dtype } = plan.output
  if (dtype !== 'uint8' && dtype !== 'float32' && dtype !== 'float16') return undefined
  const popIf = (trait: 'onlyConverts' | 'affine'): PlannedOp | undefined =>
    ops.length > 0 && opFor(ops.at(-1)!.config)[trait] ? ops.pop() : undefined
  popIf('onlyConverts')
  const linear = popIf('affine')
  const handed = plan.ops[ops.length]?.input ?? plan.output
  const levels = handed.kind === 'image' && handed.dtype === 'uint8' && !handed.opaque && handed.shape.length === 3
  return levels && !(linear && dtype === 'uint8')
    ? { ...plan, ops, route: { kind: 'image', dtype, linear } }
    : undefined
}

export function layOutField(plan: FieldPlan, collate: CollateConfig): FieldLayout {
  const loose: FieldLayout = { ...plan, route: { kind: 'loose' } }
  const { dtype, shape, opaque } = plan.output
  if (collate.kind === 'module' || plan.tracksPadding || plan.parts[0].packed) return loose
  const fixed = !opaque && isFixedShape(shape)
  if (collate.device === 'webgpu' && shape.length > 0) {
    return (fixed || collate.kind === 'stack' ? deferToDevice(plan) : undefined) ?? loose
  }
  // A quantised tensor's scale is known only from its samples.
  if (!fixed || !isDType(dtype) || dtype === 'qint8') return loose
  return { ...plan, route: { kind: 'rows', dtype, shape, rowBytes: byteCount(dtype, shape) } }
}
