import { FolderDown } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { call } from '../ipc.js'
import { showError, showToast } from '../store/toasts.js'
import { EmptyState } from '../ui/index.js'

function openDropped(files: FileList): void {
  const path = files.length === 1 ? window.batchscope.pathOf(files[0]) : ''
  if (path) call('workspace.openHere', path).catch(showError)
  else
    showToast({
      tone: 'warning',
      message: 'Drop one file or folder from your disk.\nFor several files, drop the folder that holds them.',
    })
}

/** Makes the whole window take a dropped dataset. */
export function DropTarget(): ReactNode {
  const [hovering, setHovering] = useState(false)
  useEffect(() => {
    const listeners = new AbortController()
    const listen = (
      type: 'dragover' | 'dragleave' | 'drop',
      act: (event: DragEvent, files: FileList) => void,
    ): void => {
      const onDrag = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return
        event.preventDefault()
        act(event, event.dataTransfer.files)
      }
      window.addEventListener(type, onDrag, { capture: true, signal: listeners.signal })
    }
    listen('dragover', () => setHovering(true))
    listen('dragleave', ({ relatedTarget }) => setHovering(relatedTarget !== null))
    listen('drop', (_event, files) => {
      setHovering(false)
      openDropped(files)
    })
    return () => listeners.abort()
  }, [])
  return (
    hovering && (
      <div className="drop-target">
        <EmptyState icon={FolderDown} title="Drop to open" />
      </div>
    )
  )
}
