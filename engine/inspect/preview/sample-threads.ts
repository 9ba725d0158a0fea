import { availableParallelism } from 'node:os'
import type { DecodeConfig } from '../../dataset/options.js'
import type { DatasetDescription } from '../../dataset/description.js'
import { TaskThread } from '../../runtime/task.js'
import type { SampleJob, SampleJobs, SampleTaskInput } from './sample-task.js'

const SAMPLE_TASK = new URL('./sample-task.js', import.meta.url)

interface Lane {
  thread: TaskThread
  /** The splits whose readers the thread holds open. */
  splits: Set<string>
  jobs: number
}

/** A few threads that keep a dataset's readers open, and answer short questions about its samples. */
export class SampleThreads {
  private readonly lanes = Array.from({ length: Math.max(2, Math.min(4, availableParallelism())) }, (): Lane => ({
    thread: new TaskThread(),
    splits: new Set(),
    jobs: 0,
  }))

  async run<Job extends SampleJob>(
    job: Job,
    { split, description, decode }: { split: string; description: DatasetDescription; decode: DecodeConfig },
  ): Promise<SampleJobs[Job['job']]['output']> {
    const lane = this.lanes.reduce((best, other) => (other.jobs < best.jobs ? other : best))
    const input: SampleTaskInput = {
      ...job,
      split,
      decode,
      description: lane.splits.has(split) ? undefined : description,
    }
    lane.splits.add(split)
    lane.jobs++
    try {
      return await lane.thread.run(SAMPLE_TASK, input)
    } catch (error) {
      // The thread may have been replaced, or have failed to open its reader.
      lane.splits.clear()
      throw error
    } finally {
      lane.jobs--
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.lanes.map(({ thread }) => thread.close()))
  }
}
