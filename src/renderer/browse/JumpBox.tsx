import { CornerDownLeft } from 'lucide-react'
import { useRef, useState, type ReactNode } from 'react'
import { formatCount } from '../../../engine/errors/wording.js'
import type { Found } from '../../../engine/service/calls/browse.js'
import { call } from '../ipc.js'
import { showError, showToast, useSource } from '../store/index.js'
import { TextField } from '../ui/index.js'
import { showInBrowse } from './show-in-browse.js'

export function JumpBox({ selection, onJump }: { selection?: number; onJump: (position: number) => void }): ReactNode {
  const { split, length } = useSource()
  const [text, setText] = useState('')
  const latest = useRef(0)

  function arrive(found: Found | undefined, wanted: string): void {
    if (found?.position !== undefined) return onJump(found.position)
    if (!found) {
      const message = `No sample in ${split} has the index or key "${wanted}".\nIndexes run from 0 to ${formatCount(length - 1)}.`
      return showToast({ tone: 'info', message })
    }
    const action = { label: 'Show it', run: () => showInBrowse(split, found.index) }
    showToast({ tone: 'info', message: `The filters hide sample ${formatCount(found.index)}.`, action })
  }

  function jump(): void {
    const wanted = text.trim()
    if (wanted === '') return
    const attempt = ++latest.current
    call('browse.find', { split, selection, text: wanted }).then(
      (found) => attempt === latest.current && arrive(found, wanted),
      showError,
    )
  }

  return (
    <div className="browse-jump">
      <TextField
        label="Go to index or key"
        labelPosition="hidden"
        placeholder="Go to index or key"
        icon={<CornerDownLeft aria-hidden />}
        width={156}
        value={text}
        onChange={setText}
        onSubmit={jump}
      />
    </div>
  )
}
