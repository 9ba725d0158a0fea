import { Signpost } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Config } from '../../../engine/config/schema.js'
import type { Reading } from '../../../engine/errors/errors.js'
import { Picture, sideFor } from '../browse/preview/index.js'
import { ValueText } from '../browse/samples/ValueText.js'
import { call } from '../ipc.js'
import { showToast } from '../store/toasts.js'
import { editConfig, useWorkspace } from '../store/workspace.js'
import { Button, useQuery } from '../ui/index.js'
import './Question.css'

const SIDE = 64

/** The answer is an edit of the config, and is kept as any other is. */
function choose({ title, dataset }: Reading): void {
  const before = useWorkspace.getState().config!.dataset
  const { split, fields, exclude, excludeDigests } = before
  const setDataset = (next: object): void => editConfig((config) => ({ ...config, dataset: next }) as Config)
  setDataset({ split, fields, ...dataset, exclude, excludeDigests })
  showToast({ tone: 'success', message: title, action: { label: 'Choose again', run: () => setDataset(before) } })
}

function Choice({ reading, at }: { reading: Reading; at: number }): ReactNode {
  const input = { reading: at, side: sideFor(SIDE) }
  const { data, error } = useQuery([reading.dataset, input], ({ signal }) =>
    call('question.samples', input, { signal }),
  )
  return (
    <li className="reading" aria-label={reading.title}>
      <div>
        <h3>{reading.title}</h3>
        <p className="muted">{reading.summary}</p>
      </div>
      <Button variant={at === 0 ? 'primary' : 'secondary'} onPress={() => choose(reading)}>
        Open
      </Button>
      <div className="reading-samples" aria-busy={!data && !error}>
        {error && <p className="muted">{error.message}</p>}
        {!data && !error && <Picture width={SIDE} height={SIDE} />}
        {data?.map(({ split, key, picture, label }) => (
          <figure key={`${split} ${key}`} title={key} style={{ width: SIDE }}>
            <Picture snug preview={picture} width={SIDE} height={SIDE} />
            <figcaption>
              {label && (
                <span className="reading-label">
                  <ValueText preview={label} />
                </span>
              )}
              <span className="muted truncate">{split}</span>
            </figcaption>
          </figure>
        ))}
      </div>
    </li>
  )
}

interface QuestionProps {
  name: string
  /** The error's message. */
  message: string
  readings: Reading[]
}

/** Stands in for the views while a dataset has more than one likely reading. */
export function Question({ name, message, readings }: QuestionProps): ReactNode {
  const [first, fix] = message.split('\n')
  const cause = first.replace(/^Cannot open .*? as one dataset: /, '')
  return (
    <section className="question" aria-label="Readings">
      <header>
        <span className="state-icon tone-accent">
          <Signpost aria-hidden />
        </span>
        <div>
          <h2>How should {name} be read?</h2>
          <p>{cause.replace(/^(it|its|the|some|most) /, (word) => word[0].toUpperCase() + word.slice(1))}</p>
        </div>
      </header>
      <ul>
        {readings.map((reading, at) => (
          <Choice key={at} reading={reading} at={at} />
        ))}
      </ul>
      <p className="muted">None of these? {fix}</p>
    </section>
  )
}
