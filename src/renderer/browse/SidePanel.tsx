import { Maximize2, Minimize2, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import { IconButton } from '../ui/index.js'

export interface PanelState {
  open: boolean
  tab: 'statistics' | 'sample'
  /** Whether it covers the samples. */
  large: boolean
}

interface SidePanelProps {
  state: PanelState
  canEnlarge: boolean
  onChange: (changes: Partial<PanelState>) => void
  statistics: ReactNode
  sample: ReactNode
}

export function SidePanel({
  state: { tab, large },
  canEnlarge,
  onChange,
  statistics,
  sample,
}: SidePanelProps): ReactNode {
  return (
    <section className="browse-panel" aria-label="Statistics and sample" data-large={large || undefined}>
      <Tabs
        className="tabs"
        selectedKey={tab}
        onSelectionChange={(key) => onChange({ tab: key as PanelState['tab'], large: false })}
      >
        <div className="browse-panel-bar">
          <TabList className="tab-list" aria-label="Panel">
            <Tab id="statistics" className="tab">
              Statistics
            </Tab>
            <Tab id="sample" className="tab">
              Sample
            </Tab>
          </TabList>
          {tab === 'sample' && canEnlarge && (
            <IconButton
              icon={large ? Minimize2 : Maximize2}
              label={large ? 'Back to the samples' : 'Enlarge the sample'}
              onPress={() => onChange({ large: !large })}
            />
          )}
          <IconButton icon={X} label="Close the panel" onPress={() => onChange({ open: false, large: false })} />
        </div>
        <TabPanel id="statistics" className="browse-panel-body">
          {statistics}
        </TabPanel>
        <TabPanel id="sample" className="browse-panel-body">
          {sample}
        </TabPanel>
      </Tabs>
    </section>
  )
}
