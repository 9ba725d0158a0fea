import { BatchscopeError } from '../../errors/errors.js'
import { figure, formatBytes } from '../../errors/wording.js'
import type { WorkOptions } from '../../runtime/task.js'
import { usableCores } from '../../runtime/machine/cores.js'
import { defaultMemoryBudget } from '../memory.js'
import { settingsOf, type Target } from '../target.js'
import { choose, neededRate } from './choice.js'
import { caveats, describeCandidate, explain } from './explain.js'
import { Ledger } from './ledger.js'
import type { Goal, SearchProgress, Trial, TrialRunner, TuneResult } from './types.js'

export interface SearchOptions extends WorkOptions<SearchProgress> {
  /** 0, the default, is flat out. */
  stepMs?: number
  /** For all ranks together. */
  memoryBudget?: number
  /** A ceiling: the search ends as soon as it is sure. */
  budgetSeconds?: number
  ranks?: number
  maxWorkers?: number
}

export const DEFAULT_BUDGET_SECONDS = 60

/** One search's goal, clock and progress. */
export class SearchSession {
  readonly goal: Goal
  /** How long each trial measures for. */
  readonly windowMs: number
  /** Aborts on cancelling, or when the time is up. */
  readonly stop: AbortSignal
  readonly budgetMs: number
  private readonly deadline: AbortSignal
  private readonly startMs = performance.now()
  private readonly ledgers: Ledger[] = []

  constructor(
    target: Target | Pick<Goal, 'batchSize'>,
    private readonly options: SearchOptions,
  ) {
    const { stepMs = 0, ranks = 1, memoryBudget = defaultMemoryBudget() } = options
    const cores = usableCores() / ranks
    this.goal = {
      stepMs,
      batchSize: ('config' in target ? settingsOf(target) : target).batchSize,
      ranks,
      cores,
      memoryBudget: Math.floor(memoryBudget / ranks),
      keepsShared: 'config' in target && settingsOf(target).cache === 'shared',
      maxWorkers: options.maxWorkers ?? Math.min(256, Math.max(32, Math.ceil(2 * cores))),
    }
    this.budgetMs = Math.min(2 ** 31 - 1, Math.ceil(1000 * (options.budgetSeconds ?? DEFAULT_BUDGET_SECONDS)))
    this.windowMs = Math.min(600, this.budgetMs / 30)
    this.deadline = AbortSignal.timeout(this.budgetMs)
    this.stop = options.signal ? AbortSignal.any([options.signal, this.deadline]) : this.deadline
  }

  report(label: string): void {
    const done = Math.min(this.budgetMs, performance.now() - this.startMs)
    this.options.onProgress?.({ label, done, total: this.budgetMs, trials: this.ledgers.at(0)?.trials() ?? [] })
  }

  /** Starts a runner, which the time budget covers too. */
  async prepare<Runner>(label: string, open: (signal: AbortSignal) => Promise<Runner>): Promise<Runner> {
    this.report(label)
    try {
      return await open(this.stop)
    } catch (error) {
      throw this.deadline.aborted && !this.options.signal?.aborted ? this.tooShort() : error
    }
  }

  ledger(runner: TrialRunner, engine: TuneResult['engine']): Ledger {
    const ledger = new Ledger(runner, this.goal, {
      signal: this.options.signal,
      deadline: this.deadline,
      onTrial: (candidate) => this.report(`Trying ${describeCandidate(candidate, this.goal, engine)}`),
    })
    this.ledgers.push(ledger)
    return ledger
  }

  conclude(ledger: Ledger, engine: TuneResult['engine'], apply: (choice: Trial) => TuneResult['config']): TuneResult {
    const trials = ledger.trials()
    if (trials.length === 0) throw this.deadline.aborted ? this.tooShort() : this.tooSmall(ledger)
    const choice = choose(trials, this.goal)
    return {
      config: apply(choice),
      trials,
      reason: explain(ledger, choice, engine),
      engine,
      choice,
      neededSamplesPerSecond: this.goal.stepMs > 0 ? neededRate(this.goal) : null,
      notes: caveats(ledger, choice),
      seconds: (performance.now() - this.startMs) / 1000,
    }
  }

  private tooShort(): BatchscopeError {
    const budget = `The time budget of ${figure(this.budgetMs / 1000)} s`
    return new BatchscopeError('USAGE', `${budget} ended before the first trial did.\nGive a longer one.`)
  }

  private tooSmall({ runner }: Ledger): BatchscopeError {
    const { batchSize, memoryBudget, ranks } = this.goal
    const least = runner.memoryBytes({ batchSize, workers: 1, prefetch: 1, cache: 'none', device: 'cpu' })
    return new BatchscopeError(
      'MEMORY_LIMIT',
      `Nothing that was to be tried fits the memory budget of ${formatBytes(memoryBudget)}${ranks > 1 ? ' a rank' : ''}: ` +
        `a process with one worker and one batch of ${batchSize} ahead needs about ${formatBytes(least)}.\n` +
        'Raise the budget, or use smaller batches.',
    )
  }
}
