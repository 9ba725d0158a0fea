import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import * as Aria from 'react-aria-components'
import { FieldLabel, toOptions, type FieldProps, type Option } from './fields.js'
import './toggles.css'

export function Switch({ label, labelPosition, value, onChange, isDisabled }: FieldProps<boolean>): ReactNode {
  return (
    <Aria.Switch className="field switch" isSelected={value} onChange={onChange} isDisabled={isDisabled}>
      <span className="switch-track" />
      <span className={labelPosition === 'hidden' ? 'visually-hidden' : 'field-label'}>{label}</span>
    </Aria.Switch>
  )
}

export function Checkbox({ label, labelPosition, value, onChange, isDisabled }: FieldProps<boolean>): ReactNode {
  return (
    <Aria.Checkbox className="field checkbox" isSelected={value} onChange={onChange} isDisabled={isDisabled}>
      <span className="checkbox-box">
        <Check aria-hidden />
      </span>
      <span className={labelPosition === 'hidden' ? 'visually-hidden' : 'truncate'}>{label}</span>
    </Aria.Checkbox>
  )
}

type SegmentedProps<Value extends string> = FieldProps<Value> & { options: readonly (Value | Option<Value>)[] }

/** A row of radio buttons. Its label is hidden unless `labelPosition` is given. */
export function Segmented<Value extends string>({
  label,
  labelPosition = 'hidden',
  options,
  width,
  onChange,
  ...props
}: SegmentedProps<Value>): ReactNode {
  return (
    <Aria.RadioGroup
      {...props}
      className={`field field-${labelPosition}`}
      orientation="horizontal"
      onChange={(value) => onChange(value as Value)}
    >
      <FieldLabel label={label} labelPosition={labelPosition} />
      <div className="segmented" style={{ width }}>
        {toOptions(options).map((option) => (
          <Aria.Radio key={option.value} value={option.value} className="segment">
            {option.label}
          </Aria.Radio>
        ))}
      </div>
    </Aria.RadioGroup>
  )
}

type SliderProps = FieldProps<number> & {
  min: number
  max: number
  step?: number
  onChangeEnd?: (value: number) => void
}

export function Slider({ label, labelPosition = 'side', width = 120, min, max, ...props }: SliderProps): ReactNode {
  return (
    <Aria.Slider<number> {...props} className={`field field-${labelPosition}`} minValue={min} maxValue={max}>
      <FieldLabel label={label} labelPosition={labelPosition} />
      <Aria.SliderTrack className="slider-track" style={{ width }}>
        {({ state }) => (
          <>
            <span className="slider-fill" style={{ width: `${state.getThumbPercent(0) * 100}%` }} />
            <Aria.SliderThumb className="slider-thumb" />
          </>
        )}
      </Aria.SliderTrack>
    </Aria.Slider>
  )
}
