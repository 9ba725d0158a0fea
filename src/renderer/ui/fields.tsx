import { Check, ChevronsUpDown } from 'lucide-react'
import type { ReactNode } from 'react'
import * as Aria from 'react-aria-components'
import './fields.css'
import './Menu.css'

export interface FieldProps<Value> {
  label: string
  /** Where the label goes: beside the control (the default), above it, or only to screen readers. */
  labelPosition?: 'side' | 'top' | 'hidden'
  value: Value
  onChange: (value: Value) => void
  isDisabled?: boolean
  /** The control's width in pixels. */
  width?: number
}

export interface Option<Value extends string> {
  value: Value
  label: string
}

export function toOptions<Value extends string>(options: readonly (Value | Option<Value>)[]): Option<Value>[] {
  return options.map((option) => (typeof option === 'string' ? { value: option, label: option } : option))
}

type FieldLabelProps = Pick<FieldProps<unknown>, 'label' | 'labelPosition'> & { htmlFor?: string }

export function FieldLabel({ label, labelPosition, ...props }: FieldLabelProps): ReactNode {
  return (
    <Aria.Label {...props} className={labelPosition === 'hidden' ? 'visually-hidden' : 'field-label'}>
      {label}
    </Aria.Label>
  )
}

type TextFieldProps = Omit<FieldProps<string>, 'width'> & {
  width?: number | '100%'
  placeholder?: string
  type?: 'password'
  autoFocus?: boolean
  icon?: ReactNode
  onSubmit?: (value: string) => void
}

/** Reports each keystroke, and Enter through `onSubmit`. */
export function TextField({
  label,
  labelPosition = 'side',
  width = 180,
  placeholder,
  icon,
  onSubmit,
  ...props
}: TextFieldProps): ReactNode {
  return (
    <Aria.TextField {...props} className={`field field-${labelPosition}`}>
      <FieldLabel label={label} labelPosition={labelPosition} />
      <div className="input" style={{ width }}>
        {icon}
        <Aria.Input placeholder={placeholder} onKeyDown={({ key }) => key === 'Enter' && onSubmit?.(props.value)} />
      </div>
    </Aria.TextField>
  )
}

type SelectProps<Value extends string> = FieldProps<Value> & {
  options: readonly (Value | Option<Value>)[]
  placeholder?: string
}

export function Select<Value extends string>({
  label,
  labelPosition = 'side',
  width,
  options,
  onChange,
  ...props
}: SelectProps<Value>): ReactNode {
  return (
    <Aria.Select {...props} className={`field field-${labelPosition}`} onChange={(key) => onChange(key as Value)}>
      <FieldLabel label={label} labelPosition={labelPosition} />
      <Aria.Button className="input select" style={{ width }}>
        <Aria.SelectValue className="truncate">
          {({ selectedText, defaultChildren }) => selectedText || defaultChildren}
        </Aria.SelectValue>
        <ChevronsUpDown aria-hidden />
      </Aria.Button>
      <Aria.Popover className="popover" offset={4}>
        <Aria.ListBox className="menu">
          {toOptions(options).map((option) => (
            <Aria.ListBoxItem key={option.value} id={option.value} textValue={option.label} className="menu-item">
              <span className="truncate">{option.label}</span>
              <Check aria-hidden className="menu-check" />
            </Aria.ListBoxItem>
          ))}
        </Aria.ListBox>
      </Aria.Popover>
    </Aria.Select>
  )
}
