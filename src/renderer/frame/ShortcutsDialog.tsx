import { Fragment, type ReactNode } from 'react'
import { toggle } from '../store/layout.js'
import { Dialog } from '../ui/index.js'

const MOD = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl'

const SHORTCUTS = [
  ['Open a folder', `${MOD} O`],
  ['Open a file or a config', `${MOD} Shift O`],
  ['Open a URL', `${MOD} L`],
  ['Connect to a machine', `${MOD} K`],
  ['Save the config', `${MOD} S`],
  ['Save it as another file', `${MOD} Shift S`],
  ['Reload the dataset', `${MOD} R`],
  ['Browse, Health, Batches, Tune, Export, Watch', `${MOD} 1 to 6`],
  ['Undo a config edit', `${MOD} Z`],
  ['Redo it', `${MOD} Shift Z`],
  ['Show or hide the sidebar', `${MOD} B`],
  ['Show or hide the config panel', `${MOD} J`],
  ['Browse: go to an index or key', `${MOD} G`],
  ['Browse: search', `${MOD} F`],
  ['Browse: details, or enlarge', 'Enter or Space'],
  ['Browse: zoom', '+ or -'],
  ['Batches: previous or next batch', '[ or ]'],
  ['Batches: previous or next epoch', '{ or }'],
]

export function ShortcutsDialog(): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" width={420} onClose={() => toggle('shortcutsOpen')}>
      <dl className="shortcuts">
        {SHORTCUTS.map(([action, keys]) => (
          <Fragment key={action}>
            <dt>{action}</dt>
            <dd>
              <kbd>{keys}</kbd>
            </dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  )
}
