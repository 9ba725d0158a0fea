import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  Button as AriaButton,
  Tooltip,
  TooltipTrigger,
  type ButtonProps as AriaButtonProps,
} from 'react-aria-components'
import { isSecondClick } from './clicks.js'
import './Button.css'

export interface ButtonProps extends Omit<AriaButtonProps, 'children' | 'className'> {
  variant?: 'primary' | 'secondary' | 'quiet' | 'danger'
  size?: 'small' | 'medium'
  icon?: LucideIcon
  className?: string
  children?: ReactNode
  /** Each of several quick clicks counts, as for stepping. Otherwise a double click is one press. */
  repeats?: boolean
}

export function Button({
  variant = 'secondary',
  size = 'medium',
  icon: Icon,
  className = '',
  children,
  repeats,
  onPress,
  ...props
}: ButtonProps): ReactNode {
  const press: ButtonProps['onPress'] = (event) => {
    if (repeats || event.pointerType !== 'mouse' || !isSecondClick()) onPress?.(event)
  }
  return (
    <AriaButton {...props} onPress={press} className={`button button-${variant} button-${size} ${className}`}>
      {Icon && <Icon aria-hidden />}
      {children}
    </AriaButton>
  )
}

/** `label` is both its name and its tooltip, which is placed inside the main landmark. */
export function IconButton({
  label,
  className = '',
  ...props
}: ButtonProps & { label: string; icon: LucideIcon }): ReactNode {
  return (
    <TooltipTrigger delay={600} closeDelay={0}>
      <Button variant="quiet" {...props} aria-label={label} className={`button-icon ${className}`} />
      <Tooltip
        UNSTABLE_portalContainer={document.querySelector('main') ?? undefined}
        className="tooltip"
        offset={6}
        placement="bottom"
      >
        {label}
      </Tooltip>
    </TooltipTrigger>
  )
}
