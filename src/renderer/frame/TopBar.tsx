import { PanelLeft, PanelRight, Redo2, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { Tab, TabList } from 'react-aria-components'
import { VIEW_NAMES } from '../../preload/messages.js'
import { MachineMenu } from '../remote/MachineMenu.js'
import { toggle, useLayout } from '../store/layout.js'
import { redo, undo, useWorkspace } from '../store/workspace.js'
import { IconButton } from '../ui/index.js'
import { VIEWS } from './views.js'

export function TopBar({ hasPanel }: { hasPanel: boolean }): ReactNode {
  const { sidebarOpen, panelOpen } = useLayout()
  const canUndo = useWorkspace(({ past }) => past.length > 0)
  const canRedo = useWorkspace(({ future }) => future.length > 0)
  return (
    <div className="top-bar">
      <IconButton
        label="Toggle sidebar"
        icon={PanelLeft}
        aria-expanded={sidebarOpen}
        onPress={() => toggle('sidebarOpen')}
      />
      <TabList className="tab-list" aria-label="Views">
        {VIEW_NAMES.map((name) => {
          const { Icon } = VIEWS[name]
          return (
            <Tab key={name} id={name} className="tab">
              <Icon aria-hidden />
              {name}
            </Tab>
          )
        })}
      </TabList>
      <MachineMenu />
      <IconButton label="Undo" repeats icon={Undo2} isDisabled={!canUndo} onPress={undo} />
      <IconButton label="Redo" repeats icon={Redo2} isDisabled={!canRedo} onPress={redo} />
      <IconButton
        label="Toggle config panel"
        icon={PanelRight}
        aria-expanded={hasPanel && panelOpen}
        isDisabled={!hasPanel}
        onPress={() => toggle('panelOpen')}
      />
    </div>
  )
}
