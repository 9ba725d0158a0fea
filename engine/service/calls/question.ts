import { z } from 'zod'
import type { Preview } from '../../inspect/preview/preview-types.js'
import { takes } from './call.js'

export interface ReadingSample {
  split: string
  key: string
  /** Its image or clip, or else its first field. */
  picture: Preview
  label?: Preview
}

export const questionCalls = {
  /** A few samples of one reading of the question that the workspace has stopped at. */
  'question.samples': takes(z.strictObject({ reading: z.int().min(0), side: z.int().min(1).max(512) })).returns<
    ReadingSample[]
  >(),
}
