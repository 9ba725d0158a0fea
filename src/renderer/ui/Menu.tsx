import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import * as Aria from 'react-aria-components'
import './Menu.css'

export interface MenuAction {
  label: string
  /** Muted text after the label. */
  detail?: string
  icon?: LucideIcon
  isDisabled?: boolean
  run: () => void
}

interface MenuSection {
  title: string
  actions: MenuAction[]
}

interface MenuProps extends Pick<Aria.MenuTriggerProps, 'isOpen' | 'onOpenChange'> {
  actions: (MenuAction | MenuSection | 'separator')[]
  children: ReactNode
}

function Item({ action }: { action: MenuAction }): ReactNode {
  return (
    <Aria.MenuItem className="menu-item" textValue={action.label} isDisabled={action.isDisabled} onAction={action.run}>
      {action.icon && <action.icon aria-hidden />}
      <span className="truncate">{action.label}</span>
      {action.detail && <span className="menu-detail truncate">{action.detail}</span>}
    </Aria.MenuItem>
  )
}

/** A menu that opens from `children`, which is one button. */
export function Menu({ actions, children, ...props }: MenuProps): ReactNode {
  return (
    <Aria.MenuTrigger {...props}>
      {children}
      <Aria.Popover className="popover" offset={4}>
        <Aria.Menu className="menu">
          {actions.map((action, position) =>
            action === 'separator' ? (
              <Aria.Separator key={position} className="menu-separator" />
            ) : 'actions' in action ? (
              <Aria.MenuSection key={position} className="menu-section">
                <Aria.Header className="menu-heading">{action.title}</Aria.Header>
                {action.actions.map((one) => (
                  <Item key={one.label} action={one} />
                ))}
              </Aria.MenuSection>
            ) : (
              <Item key={position} action={action} />
            ),
          )}
        </Aria.Menu>
      </Aria.Popover>
    </Aria.MenuTrigger>
  )
}
