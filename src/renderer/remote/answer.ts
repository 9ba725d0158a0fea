import type { Answer } from '../../preload/questions.js'

/** What each dialog is given beside its question. With no answer, it is cancelled. */
export interface Answering {
  onAnswer: (answer?: Answer) => void
}
