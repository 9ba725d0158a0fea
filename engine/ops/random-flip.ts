import type { z } from 'zod'
import { call } from '../codegen/literals.js'
import { unless } from '../codegen/python-code.js'
import { defineOp, type Op } from './pipeline/op.js'
import type { SchemaKit } from './pipeline/schema-kit.js'

type Schema<Name extends string> = z.ZodObject<{ op: z.ZodLiteral<Name>; p: SchemaKit['probability'] }, z.core.$strict>

function flip<Name extends string>(name: Name, axis: 'x' | 'y', torchClass: string): Op<Schema<Name>, 'image'> {
  return defineOp({
    schema: ({ z, probability }) => z.strictObject({ op: z.literal(name), p: probability }),
    takes: 'image',
    geometry: 'random',
    create:
      ({ p }: { p: number }) =>
      (picture, context) =>
        context.random.float() < Math.fround(p) ? context.move(picture, { kind: 'flip', axis }) : picture,
    fixed: () => [],
    torch: ({ p }: { p: number }) => ({ on: 'image', code: call(torchClass, [], { p: unless(p, 0.5) }) }),
  })
}

export const randomHorizontalFlip = flip('randomHorizontalFlip', 'x', 'v2.RandomHorizontalFlip')
export const randomVerticalFlip = flip('randomVerticalFlip', 'y', 'v2.RandomVerticalFlip')
