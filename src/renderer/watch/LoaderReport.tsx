import { useState, type ReactNode } from 'react'
import type { WatchedRun } from '../../../engine/service/calls/watch.js'
import type { WatchedLoader } from '../../../engine/watch/report.js'
import { Tracks } from '../tune/live/Tracks.js'
import { Notes } from '../tune/Notes.js'
import { ScrollArea, Section } from '../ui/index.js'
import { Ranks } from './Ranks.js'
import { HotLines, SlowestSamples, Stages } from './Stages.js'
import { Timeline } from './Timeline.js'
import { Findings, Verdict } from './Verdict.js'
import '../tune/TuneView.css'

/** With more, the marks would hide the curves. */
const MOST_MARKS = 12

interface Props {
  run: WatchedRun
  loader: WatchedLoader
  onLoader: (name: string) => void
}

export function LoaderReport({ run, loader, onLoader }: Props): ReactNode {
  const { ranks, epochs } = loader
  const [chosen, setChosen] = useState<number>()
  const rank = ranks.find((each) => each.rank === chosen) ?? ranks.find((each) => each.straggler) ?? ranks.at(0)
  const prefetch = loader.numWorkers * (loader.prefetchFactor ?? 0)
  // The script's imports would leave the charts' first part empty.
  const began = Math.min(epochs.at(0)?.seconds ?? 0, loader.points.at(0)?.seconds ?? 0)
  const points = loader.points.map((point) => ({ ...point, prefetch, seconds: point.seconds - began }))
  const starts = epochs.length > MOST_MARKS ? [] : epochs.slice(1)
  const marks = starts.map(({ seconds, epoch }, at) => ({
    seconds: seconds - began,
    label: at === starts.length - 1 ? `epoch ${epoch}` : '',
  }))
  return (
    <ScrollArea label="Watched run" className="tune-body">
      <Verdict run={run} loader={loader} />
      <Findings loaders={run.report.loaders} shown={loader} onLoader={onLoader} />
      <div className="watch-columns">
        <Section title="Over time" detail={ranks.length > 1 && `Rank ${ranks[0].rank}`} card>
          <Tracks points={points} marks={marks} whole />
        </Section>
        <div className="watch-stack">
          <Stages stages={loader.stages} />
          {rank && <Timeline rank={rank} inProcess={loader.numWorkers === 0} ofMany={ranks.length > 1} />}
        </div>
      </div>
      <Ranks ranks={ranks} shown={rank} onShow={setChosen} />
      <div className="tune-pair">
        <SlowestSamples samples={loader.slowestSamples} />
        <HotLines lines={loader.hotLines} />
      </div>
      <Notes notes={loader.verdict.notes} />
    </ScrollArea>
  )
}
