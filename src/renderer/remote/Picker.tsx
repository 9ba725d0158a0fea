import { ArrowUp, File, Folder, House, Laptop } from 'lucide-react'
import { useRef, useState, type ReactNode } from 'react'
import { ListBox, ListBoxItem } from 'react-aria-components'
import { formatCount } from '../../../engine/errors/wording.js'
import type { Listing } from '../../../engine/service/calls/machine.js'
import type { PickQuestion } from '../../preload/questions.js'
import { splitPath } from '../frame/opening.js'
import { call } from '../ipc.js'
import { showError } from '../store/toasts.js'
import { isSecondClick } from '../ui/clicks.js'
import { Button, Dialog, IconButton, TextField, useQuery } from '../ui/index.js'
import type { Answering } from './answer.js'

/** For each kind of path that may be wanted: its button, and what may be at that path. */
const WANTS: Record<PickQuestion['wants'], { action: string; takes: Listing['found'][] }> = {
  dataset: { action: 'Open', takes: ['folder', 'file', undefined] },
  file: { action: 'Choose', takes: ['file'] },
  destination: { action: 'Save', takes: ['folder', undefined] },
  newFile: { action: 'Save', takes: ['file', undefined] },
}

const inside = (folder: string): string => folder.replace(/\/?$/, '/')

/** Chooses a path on the other machine. The box is the choice, and the list completes it. */
export function Picker({ title, machine, wants, start, offersHere, onAnswer }: PickQuestion & Answering): ReactNode {
  const { action, takes } = WANTS[wants]
  const [typed, setTyped] = useState(start)
  const path = typed || '~/'
  // A new file's name stays as the folder changes, and must not hide what is in the folder.
  const name = wants === 'newFile' ? splitPath(path).name : ''
  const listed = path.slice(0, path.length - name.length) || '~/'
  const { data, latest, error } = useQuery(listed, (options) => call('remote.list', listed, { signal: options.signal }))
  const listing = error ? undefined : latest
  const enter = (folder: string): void => setTyped(inside(folder) + name)

  async function submit(chosen: string): Promise<void> {
    const { found, path: whole } = await call('remote.list', chosen)
    if (takes.includes(found)) onAnswer({ text: whole })
    else if (found === 'folder') setTyped(inside(whole))
  }
  const choose = (): void => void submit(path).catch(showError)
  // A double click's first click changes the list, so its second lands on some other entry, or on none.
  const clickedFile = useRef(false)
  function activate(whole: string, isFolder: boolean): void {
    if (isSecondClick()) return
    clickedFile.current = !isFolder
    if (isFolder) enter(whole)
    else setTyped(whole)
  }
  const fits = wants === 'newFile' ? name !== '' : !data || takes.includes(data.found)
  const empty =
    error?.message.split('\n')[0] ??
    (!listing
      ? 'Loading…'
      : listing.found
        ? 'This folder is empty.'
        : wants === 'destination' || name
          ? 'This folder will be made.'
          : 'Nothing here has that name.')

  return (
    <Dialog
      title={`${title} on ${machine}`}
      width={620}
      onClose={() => onAnswer()}
      actions={
        <>
          {offersHere && (
            <Button icon={Laptop} onPress={() => onAnswer({ text: '', here: true })}>
              Save on this computer…
            </Button>
          )}
          <span className="spacer" />
          <Button onPress={() => onAnswer()}>Cancel</Button>
          <Button variant="primary" isDisabled={!fits} onPress={choose}>
            {action}
          </Button>
        </>
      }
    >
      <div className="remote-form picker-path">
        <IconButton
          label="Parent folder"
          repeats
          icon={ArrowUp}
          onPress={() => enter(splitPath(latest?.folder ?? '').folder)}
        />
        <IconButton label="Home folder" icon={House} onPress={() => enter('~')} />
        <TextField
          width="100%"
          label="Path"
          labelPosition="hidden"
          autoFocus
          value={typed}
          onChange={setTyped}
          onSubmit={choose}
        />
      </div>
      <ListBox
        className="menu picker-list"
        aria-label="Files"
        onMouseDownCapture={() => (clickedFile.current &&= isSecondClick())}
        onDoubleClick={() => clickedFile.current && choose()}
        renderEmptyState={() => <p className="picker-note muted">{empty}</p>}
      >
        {listing?.entries.map(({ name: entry, isFolder }) => {
          const whole = inside(listing.folder) + entry
          return (
            <ListBoxItem
              key={whole}
              id={whole}
              textValue={entry}
              className="menu-item"
              isDisabled={!isFolder && !takes.includes('file')}
              onAction={() => activate(whole, isFolder)}
            >
              {isFolder ? <Folder role="img" aria-label="Folder" /> : <File aria-hidden />}
              <span className="truncate">{entry}</span>
            </ListBoxItem>
          )
        })}
      </ListBox>
      {listing && listing.omitted > 0 && (
        <p className="muted">And {formatCount(listing.omitted)} more. Type the start of a name to find one.</p>
      )}
    </Dialog>
  )
}
