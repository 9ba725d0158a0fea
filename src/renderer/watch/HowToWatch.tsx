import type { ReactNode } from 'react'
import { useMachine } from '../store/remote.js'
import { Snippet } from './Snippet.js'

export function HowToWatch(): ReactNode {
  const machine = useMachine()
  return (
    <div className="watch-stack">
      <p>Start your PyTorch script {machine && `on ${machine} `}like this, with no edit. It shows here as it runs.</p>
      <Snippet name="the command" text="batchscope watch -- python train.py" />
      <p>Or, in a notebook:</p>
      <Snippet name="the lines" text={'import batchscope\nbatchscope.watch(loader)'} />
      <p>
        For a run on another machine, use File &gt; Connect. Or add <code>--out report.json</code> after{' '}
        <code>watch</code>, and drop that file on this window.
      </p>
    </div>
  )
}
