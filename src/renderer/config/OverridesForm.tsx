import { Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { settingsSchema, type Config, type Settings } from '../../../engine/config/schema.js'
import { settingsFor, withOverride, type WithSplits } from '../../../engine/config/split-settings.js'
import { editConfig } from '../store/index.js'
import { Button, IconButton, Menu } from '../ui/index.js'
import { labelOf, starterValue, valueAt, withValue } from './schema-tools.js'
import { Group } from './SchemaForm.js'

const KEYS = Object.keys(settingsSchema.shape) as (keyof Settings)[]

/** Says which settings each split has its own copy of. The copies are edited in the usual places. */
export function OverridesForm({ config, source }: { config: Config; source?: WithSplits }): ReactNode {
  const splits = Object.keys(source?.splits ?? {})
  const groups = [...new Set([...splits, ...Object.keys(config.splits)])].map((split) => {
    const own = KEYS.filter((key) => valueAt(config.splits, [split, key]) !== undefined)
    const set = (key: keyof Settings, value: unknown): void => editConfig((now) => withOverride(now, split, key, value))
    const add = (key: keyof Settings): void =>
      set(key, settingsFor(config, split, source ?? { splits: {} })[key] ?? starterValue(settingsSchema.shape[key]))
    const addMenu = (
      <Menu
        actions={KEYS.filter((key) => !own.includes(key)).map((key) => ({ label: labelOf(key), run: () => add(key) }))}
      >
        <Button variant="quiet" size="small" icon={Plus} aria-label={`Add an override for ${split}`}>
          Add
        </Button>
      </Menu>
    )
    const removeAll = (
      <Button
        variant="quiet"
        size="small"
        icon={X}
        aria-label={`Remove the overrides for ${split}`}
        onPress={() => editConfig((now) => withValue(now, ['splits', split], undefined) as Config)}
      >
        Remove
      </Button>
    )
    const isStray = source !== undefined && !splits.includes(split)
    return (
      <Group key={split} title={split} actions={splits.includes(split) ? addMenu : removeAll}>
        {isStray && <p className="setting-problem">The dataset has no such split.</p>}
        {own.map((key) => (
          <div key={key} className="config-list-row">
            <span className="override-mark" />
            <span className="truncate spacer">{labelOf(key)}</span>
            <IconButton
              size="small"
              icon={X}
              label={`Remove the ${labelOf(key)} override for ${split}`}
              onPress={() => set(key, undefined)}
            />
          </div>
        ))}
      </Group>
    )
  })
  return (
    <>
      <p className="muted">
        A split can have its own copy of a setting. Pick the split in the sidebar to edit that copy.
      </p>
      {groups}
    </>
  )
}
