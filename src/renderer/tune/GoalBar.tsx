import type { ReactNode } from 'react'
import type { TuneGoal } from '../../../engine/service/calls/tune.js'
import { Checkbox, NumberField, Toolbar } from '../ui/index.js'
import { setGoal, useTune } from './store.js'

export function GoalBar({ goal, forSearch }: { goal: TuneGoal; forSearch: boolean }): ReactNode {
  // A search keeps the goal that it started with, while a live run follows it.
  const isDisabled = useTune(({ job }) => job !== undefined && job.kind !== 'live')
  const usual = useTune((state) => state.usualGoal)
  return (
    <Toolbar label="Goal">
      <NumberField
        label="Step time"
        unit="ms"
        placeholder="–"
        {...{ min: 0.1, max: 600_000, step: 0.1, width: 98, isDisabled }}
        value={goal.flatOut ? NaN : goal.stepMs}
        onChange={(stepMs) => setGoal({ stepMs, flatOut: false })}
        onClear={() => setGoal({ flatOut: true })}
      />
      <Checkbox
        label="Flat out"
        isDisabled={isDisabled}
        value={goal.flatOut}
        onChange={(flatOut) => setGoal({ flatOut })}
      />
      {forSearch && (
        <NumberField
          label="Ranks"
          {...{ min: 1, max: 256, width: 52, isDisabled }}
          value={goal.ranks}
          onChange={(ranks) => setGoal({ ranks })}
        />
      )}
      <NumberField
        label="Memory budget"
        unit="GiB"
        {...{ min: 0.1, max: 65_536, step: 0.1, width: 88, isDisabled }}
        value={goal.memoryGiB}
        onChange={(memoryGiB) => setGoal({ memoryGiB })}
        onClear={() => setGoal({ memoryGiB: usual?.memoryGiB })}
      />
      {forSearch && (
        <NumberField
          label="Time limit"
          unit="s"
          {...{ min: 1, max: 86_400, width: 72, isDisabled }}
          value={goal.budgetSeconds}
          onChange={(budgetSeconds) => setGoal({ budgetSeconds })}
          onClear={() => setGoal({ budgetSeconds: usual?.budgetSeconds })}
        />
      )}
    </Toolbar>
  )
}
