import { create } from 'zustand'
import type { Link } from '../../../engine/service/calls/address.js'
import type { OpenQuestion } from '../../preload/questions.js'

export const useRemote = create<{ link?: Link; question?: OpenQuestion }>(() => ({}))

/** The machine that the engine runs on, unless that is this computer. */
export function useMachine(): string | undefined {
  return useRemote(({ link }) => link?.machine)
}
