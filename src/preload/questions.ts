import { z } from 'zod'

export interface ConnectQuestion {
  kind: 'connect'
  address: string
  engine?: string
  known: { name: string; engine?: string }[]
  /** Why the last try failed. */
  problem?: string
}

export interface PickQuestion {
  kind: 'pick'
  title: string
  machine: string
  /** A `dataset` may be a pattern. A `destination` is a folder that may be new. */
  wants: 'dataset' | 'file' | 'destination' | 'newFile'
  start: string
  /** What is saved may go to this computer instead. */
  offersHere?: boolean
}

/** What no native dialog can ask, and so the page does. */
export type Question =
  | ConnectQuestion
  | PickQuestion
  | { kind: 'secret'; machine: string; prompt: string; again: boolean }
  /** It can only be cancelled. */
  | { kind: 'wait'; title: string; text: string }

export type OpenQuestion = Question & { id: number }

const text = z.string().max(32_768)
export const answerSchema = z.strictObject({ text, engine: text.optional(), here: z.boolean().optional() })
export type Answer = z.output<typeof answerSchema>
