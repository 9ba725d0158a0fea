import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  Button as AriaButton,
  Tooltip,
  TooltipTrigger,
  type ButtonProps as AriaButtonProps,
} from 'react-aria-components'
import './Button.css'

export interface ButtonProps extends Omit<AriaButtonProps, 'children' | 'className'> {
  variant?: 'primary' | 'secondary' | 'quiet' | 'danger'
  size?: 'small' | 'medium'
  icon?: LucideIcon
  className?: string
  children?: ReactNode
}

export function Button({
  variant = 'secondary',
  size = 'medium',
  icon: Icon,
  className = '',
  children,
  ...props
}: ButtonProps): ReactNode {
  return (
    <AriaButton {...props} className={`button button-${variant} button-${size} ${className}`}>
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
