import { ChevronDown, ChevronUp } from 'lucide-react'
import { useId, type KeyboardEvent, type ReactNode } from 'react'
import { Button as AriaButton } from 'react-aria-components'
import { FieldLabel, type FieldProps } from './fields.js'
import { parseNumber } from './number-text.js'
import { useDraft } from './use-draft.js'

type NumberFieldProps = FieldProps<number> & {
  min?: number
  max?: number
  /** What the arrows add. Only whole numbers are taken unless it is a fraction. */
  step?: number
  /** With a unit of time or memory, a number typed in another is converted. */
  unit?: string
  placeholder?: string
  /** The number in effect while the box is empty, which the arrows then start from. */
  implied?: number
  /** What emptying the box does. Without it, the value becomes `min`. */
  onClear?: () => void
}

/** Reports on Enter, blur and each step. A number past a bound becomes that bound. NaN shows as empty. */
export function NumberField({
  label,
  labelPosition = 'side',
  width = 72,
  min = 0,
  max = Number.MAX_SAFE_INTEGER,
  step = 1,
  unit,
  placeholder,
  implied = NaN,
  isDisabled,
  value,
  onChange,
  onClear,
}: NumberFieldProps): ReactNode {
  const id = useId()
  const inEffect = Number.isNaN(value) ? implied : value
  const report = (wanted: number): void => {
    const next = Math.min(max, Math.max(min, wanted))
    if (next !== value) onChange(next)
  }
  const { shown, problem, inputProps, revert } = useDraft(Number.isNaN(value) ? '' : String(value), (text) => {
    if (text.trim() === '') return onClear ? onClear() : report(min)
    const typed = parseNumber(text, unit)
    if (typed === undefined) return `Type a number${unit ? ` of ${unit}` : ''}.`
    return Number.isInteger(step) && !Number.isInteger(typed) ? 'Type a whole number.' : report(typed)
  })
  const move = (by: number): void => {
    const from = parseNumber(shown, unit) ?? inEffect
    revert()
    report(Number.isNaN(from) ? min : Number(((Number.isInteger(step) ? Math.round(from) : from) + by).toFixed(10)))
  }
  const onArrow = (event: KeyboardEvent): void => {
    if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return
    event.preventDefault()
    move(event.key === 'ArrowUp' ? step : -step)
  }
  const stepper = (verb: string, by: number, atBound: boolean, icon: ReactNode): ReactNode => (
    <AriaButton
      aria-label={`${verb} ${label}`}
      excludeFromTabOrder
      preventFocusOnPress
      isDisabled={isDisabled || atBound}
      onPress={() => move(by)}
    >
      {icon}
    </AriaButton>
  )
  return (
    <div className={`field field-${labelPosition}`} data-disabled={isDisabled || undefined}>
      <FieldLabel label={label} labelPosition={labelPosition} htmlFor={id} />
      <div className="input" role="group" aria-disabled={isDisabled} style={{ width }} onKeyDown={onArrow}>
        <input id={id} placeholder={placeholder} disabled={isDisabled} {...inputProps} />
        {unit && <span className="input-unit">{unit}</span>}
        <span className="steppers">
          {stepper('Increase', step, inEffect >= max, <ChevronUp aria-hidden />)}
          {stepper('Decrease', -step, inEffect <= min, <ChevronDown aria-hidden />)}
        </span>
      </div>
      {problem && <p className="field-problem" {...problem} />}
    </div>
  )
}
