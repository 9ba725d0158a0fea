import { PanelLeft, PanelRight, Redo2, Undo2 } from 'lucide-react'
import { useEffect, useMemo, type ReactNode } from 'react'
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import { VIEW_NAMES, type ViewName } from '../../preload/messages.js'
import { ConfigPanel } from '../config/ConfigPanel.js'
import { currentDataset, DatasetContext } from '../store/dataset.js'
import { showView, toggle, useLayout } from '../store/layout.js'
import { redo, undo, useWorkspace } from '../store/workspace.js'
import { IconButton } from '../ui/index.js'
import { Toasts } from '../ui/overlays.js'
import { DropTarget } from './DropTarget.js'
import { ErrorBoundary } from './ErrorBoundary.js'
import { NoDataset } from './NoDataset.js'
import { ShortcutsDialog } from './ShortcutsDialog.js'
import { Sidebar } from './Sidebar.js'
import { VIEWS } from './views.js'
import './App.css'

export function App(): ReactNode {
  const state = useWorkspace()
  const { view, visited, sidebarOpen, panelOpen, shortcutsOpen } = useLayout()
  const dataset = useMemo(() => currentDataset(state), [state])
  const { name, config, status, failed, past, future } = state
  // A dataset that did not open may only need its options set.
  const hasPanel = config !== undefined && (failed || (status.phase !== 'empty' && VIEWS[view].usesConfig))

  useEffect(() => {
    document.title = name ? `${name} – Batchscope` : 'Batchscope'
  }, [name])

  return (
    <DatasetContext value={dataset}>
      <div className="app">
        {sidebarOpen && <Sidebar dataset={dataset} />}
        <main className="main">
          <h1 className="visually-hidden">Batchscope</h1>
          <Tabs className="tabs" selectedKey={view} onSelectionChange={(key) => showView(key as ViewName)}>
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
              <IconButton label="Undo" icon={Undo2} isDisabled={past.length === 0} onPress={undo} />
              <IconButton label="Redo" icon={Redo2} isDisabled={future.length === 0} onPress={redo} />
              <IconButton
                label="Toggle config panel"
                icon={PanelRight}
                aria-expanded={hasPanel && panelOpen}
                isDisabled={!hasPanel}
                onPress={() => toggle('panelOpen')}
              />
            </div>
            <div className="workbench">
              <div className="views">
                {VIEW_NAMES.map((name) => {
                  const { View } = VIEWS[name]
                  return (
                    <TabPanel key={name} id={name} className="view" shouldForceMount>
                      {dataset
                        ? visited.includes(name) && (
                            <ErrorBoundary key={dataset.sourceId}>
                              <View />
                            </ErrorBoundary>
                          )
                        : name === view && <NoDataset />}
                    </TabPanel>
                  )
                })}
              </div>
              {hasPanel && panelOpen && (
                <ErrorBoundary key={`${state.sessionId} ${failed}`}>
                  <ConfigPanel config={config} dataset={dataset} />
                </ErrorBoundary>
              )}
            </div>
          </Tabs>
        </main>
      </div>
      {shortcutsOpen && <ShortcutsDialog />}
      <DropTarget />
      <Toasts />
    </DatasetContext>
  )
}
