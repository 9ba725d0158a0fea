import { create } from 'zustand'
import { toBatchscopeError, type SerialisedError } from '../../../engine/errors/errors.js'
import type { LivePoint, LiveUpdate, Mark } from '../../../engine/tune/live/types.js'
import type { Assessment } from '../../../engine/tune/measure/types.js'
import type { SearchProgress, TuneResult } from '../../../engine/tune/search/types.js'
import type { SearchRequest, TuneGoal } from '../../../engine/service/calls/tune.js'
import { call } from '../ipc.js'
import { dismissToasts, editSettings, showError, showToast, type CurrentDataset } from '../store/index.js'
import { changesFor } from './search/recommendation.js'
import type { Conditions } from './settings.js'

export type SearchKind = SearchRequest['kind']
export type JobKind = SearchKind | 'live'

export interface LiveState {
  points: LivePoint[]
  marks: Mark[]
  epoch?: number
  assessment?: Assessment
  /** What was in force when the run stopped. Until then it follows every change. */
  measured?: Conditions
  error?: SerialisedError
}

export interface SearchState {
  /** To tell when the result no longer speaks for the config. */
  measured: Conditions
  request: SearchRequest
  progress?: SearchProgress
  result?: TuneResult
  error?: SerialisedError
}

/** Lists of numbers, as typed. */
export type TypedLists = Record<'batchSizes' | 'workers' | 'prefetch', string>

interface TuneState {
  goal?: TuneGoal
  /** What an emptied box goes back to. */
  usualGoal?: TuneGoal
  cores: number
  job?: { kind: JobKind; controller: AbortController }
  /** Rises whenever the saved runs change. */
  runsRevision: number
  live?: LiveState
  searches: Partial<Record<SearchKind, SearchState>>
  lists: TypedLists
}

export const useTune = create<TuneState>(() => ({
  cores: 1,
  runsRevision: 0,
  searches: {},
  lists: { batchSizes: '', workers: '1, 2, 4, 8', prefetch: '1, 2, 4, 8' },
}))

/** The charts show this much of a run's end. */
export const VISIBLE_SECONDS = 90

export function setGoal(changes: Partial<TuneGoal>): void {
  const { goal: before } = useTune.getState()
  if (!before) return
  const goal = { ...before, ...changes }
  useTune.setState({ goal })
  call('tune.setGoal', goal).catch(showError)
}

export function setList(name: keyof TypedLists, text: string): void {
  useTune.setState(({ lists }) => ({ lists: { ...lists, [name]: text } }))
}

export function runsChanged(): void {
  useTune.setState(({ runsRevision }) => ({ runsRevision: runsRevision + 1 }))
}

/** Called with each change while a live run goes on. */
export function followLive(measured: Conditions): void {
  useTune.setState(({ live }) => ({ live: live && { ...live, measured } }))
}

export function stopJob(): void {
  useTune.getState().job?.controller.abort()
}

/** An error is about the config and the split that it was met with. */
export function forgetErrors(): void {
  useTune.setState(({ live, searches }) => ({
    live: live?.error ? undefined : live,
    searches: Object.fromEntries(Object.entries(searches).filter(([, search]) => !search.error)),
  }))
}

/** For when the dataset closes. */
export function forgetResults(): void {
  stopJob()
  useTune.setState({ job: undefined, live: undefined, searches: {} })
}

const DROPPED = 'Tune stopped when the connection dropped.\nEarlier results are under Runs.'

/** Runs one job in place of any other. */
async function runJob(
  kind: JobKind,
  work: (goal: TuneGoal, signal: AbortSignal) => Promise<void>,
  failed: (error: SerialisedError) => void,
): Promise<void> {
  const { goal } = useTune.getState()
  if (!goal) return
  stopJob()
  dismissToasts(({ message }) => message === DROPPED)
  const job = { kind, controller: new AbortController() }
  useTune.setState({ job })
  try {
    await work(goal, job.controller.signal)
  } catch (error) {
    const failure = toBatchscopeError(error).toJSON()
    failed(failure)
    // The view starts afresh once the link is back, which can be too soon for its error to be read.
    if (failure.code === 'SSH_UNREACHABLE') showToast({ tone: 'warning', message: DROPPED })
  }
  useTune.setState((state) => ({ job: state.job === job ? undefined : state.job }))
  runsChanged()
}

function withUpdate(live: LiveState, { point, mark, epoch, assessment }: LiveUpdate): LiveState {
  if (mark) return { ...live, marks: [...live.marks, mark], assessment: undefined }
  if (!point) return live
  const points = [...live.points.filter(({ seconds }) => seconds > point.seconds - VISIBLE_SECONDS), point]
  return { ...live, points, epoch, assessment: assessment ?? live.assessment }
}

export function startLive(): Promise<void> {
  const change = (next: (live: LiveState) => LiveState): void =>
    useTune.setState(({ live }) => ({ live: live && next(live) }))
  const onProgress = (update: LiveUpdate): void => {
    change((live) => withUpdate(live, update))
    if (update.mark) runsChanged()
  }
  useTune.setState(({ live }) => ({ live: { points: [], marks: [], measured: live?.measured } }))
  return runJob(
    'live',
    (goal, signal) => call('tune.live', goal, { signal, onProgress }),
    (error) => change((live) => (error.code === 'ABORTED' ? live : { ...live, error })),
  )
}

export async function startSearch(request: SearchRequest, dataset: CurrentDataset, goal: TuneGoal): Promise<void> {
  const { kind } = request
  const measured = { ...dataset, goal }
  const change = (changes: Partial<SearchState>): void =>
    useTune.setState(({ searches }) => ({
      searches: searches[kind] ? { ...searches, [kind]: { ...searches[kind], ...changes } } : searches,
    }))
  useTune.setState(({ searches }) => ({ searches: { ...searches, [kind]: { measured, request } } }))
  await runJob(
    kind,
    async (_goal, signal) => {
      const result = await call(
        'tune.search',
        { goal, request },
        { signal, onProgress: (progress) => change({ progress }) },
      )
      change({ result })
      // These touch only the PyTorch export, which should carry them from now on.
      if (kind === 'pytorch' && !dataset.code && !signal.aborted)
        editSettings(changesFor(kind, result, measured, dataset), dataset.split)
    },
    (error) => change({ error }),
  )
}
