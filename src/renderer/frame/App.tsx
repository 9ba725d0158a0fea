import { memo, useContext, useEffect, type ReactNode } from 'react'
import { TabPanel, Tabs } from 'react-aria-components'
import { useShallow } from 'zustand/react/shallow'
import { codeOf } from '../../../engine/hosted/reference.js'
import { VIEW_NAMES, type ViewName } from '../../preload/messages.js'
import { ConfigPanel } from '../config/ConfigPanel.js'
import { LinkBar } from '../remote/LinkBar.js'
import { RemoteDialogs } from '../remote/RemoteDialogs.js'
import { DatasetProvider, SourceContext } from '../store/dataset.js'
import { showView, useLayout } from '../store/layout.js'
import { useMachine } from '../store/remote.js'
import { useWorkspace } from '../store/workspace.js'
import { Toasts } from '../ui/overlays.js'
import { ErrorSplit } from '../ui/states.js'
import { DropTarget } from './DropTarget.js'
import { ErrorBoundary } from './ErrorBoundary.js'
import { NoDataset } from './NoDataset.js'
import { OfferBar } from './OfferBar.js'
import { OpenUrlDialog } from './OpenUrlDialog.js'
import { ShortcutsDialog } from './ShortcutsDialog.js'
import { Sidebar } from './Sidebar.js'
import { TopBar } from './TopBar.js'
import { VIEWS } from './views.js'
import './App.css'

const ViewContent = memo(function ViewContent({ name }: { name: ViewName }): ReactNode {
  const source = useContext(SourceContext)
  const visited = useLayout((layout) => layout.visited.includes(name))
  const missing = useLayout(({ view }) => view === name && !source)
  const { View, CodeView = View, ofSplit, standsAlone } = VIEWS[name]
  if (standsAlone) return <ErrorBoundary>{visited && <View />}</ErrorBoundary>
  if (missing) return <NoDataset />
  return (
    source &&
    visited && (
      <ErrorBoundary key={source.sourceId}>
        <ErrorSplit value={ofSplit && Object.keys(source.splits).length > 1 ? source.split : undefined}>
          {source.code ? <CodeView /> : <View />}
        </ErrorSplit>
      </ErrorBoundary>
    )
  )
})

function Panel(): ReactNode {
  const config = useWorkspace((state) => state.config)
  const key = useWorkspace(({ sessionId, failed }) => `${sessionId} ${failed}`)
  return <ErrorBoundary key={key}>{config && <ConfigPanel config={config} />}</ErrorBoundary>
}

/** An edit of the config must not render this: each tab panel would search all its elements for one to focus. */
export function App(): ReactNode {
  const { view, sidebarOpen, panelOpen, shortcutsOpen, urlOpen } = useLayout(
    useShallow(({ view, sidebarOpen, panelOpen, shortcutsOpen, urlOpen }) => ({
      view,
      sidebarOpen,
      panelOpen,
      shortcutsOpen,
      urlOpen,
    })),
  )
  const name = useWorkspace((state) => state.name)
  const machine = useMachine()
  // A dataset that did not open may only need its options set.
  const hasPanel = useWorkspace(
    ({ config, failed, status }) =>
      config !== undefined &&
      !codeOf(config.dataset) &&
      !VIEWS[view].standsAlone &&
      (failed || (status.phase !== 'empty' && VIEWS[view].usesConfig)),
  )

  useEffect(() => {
    document.title = [name, machine, 'Batchscope'].filter(Boolean).join(' – ')
  }, [name, machine])

  return (
    <DatasetProvider>
      <div className="app">
        {sidebarOpen && <Sidebar />}
        <main className="main">
          <h1 className="visually-hidden">Batchscope</h1>
          <Tabs className="tabs" selectedKey={view} onSelectionChange={(key) => showView(key as ViewName)}>
            <TopBar hasPanel={hasPanel} />
            <LinkBar />
            <OfferBar />
            <div className="workbench">
              <div className="views">
                {VIEW_NAMES.map((name) => (
                  <TabPanel key={name} id={name} className="view" shouldForceMount>
                    <ViewContent name={name} />
                  </TabPanel>
                ))}
              </div>
              {hasPanel && panelOpen && <Panel />}
            </div>
          </Tabs>
        </main>
      </div>
      {shortcutsOpen && <ShortcutsDialog />}
      {urlOpen && <OpenUrlDialog />}
      <RemoteDialogs />
      <DropTarget />
      <Toasts />
    </DatasetProvider>
  )
}
