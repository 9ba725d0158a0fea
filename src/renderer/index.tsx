import './no-eval.js'
import '@fontsource-variable/inter/wght.css'
import './ui/tokens.css'
import './ui/base.css'
import { I18nProvider } from 'react-aria-components'
import { flushSync } from 'react-dom'
import { createRoot } from 'react-dom/client'
import { App } from './frame/App.js'
import { connect } from './store/connect.js'
import { followWatches } from './watch/store.js'

void connect().then(() => {
  const root = createRoot(document.getElementById('root')!)
  flushSync(() =>
    root.render(
      // Numbers are typed as they are in the config file, whatever the system's locale.
      <I18nProvider locale="en-US">
        <App />
      </I18nProvider>,
    ),
  )
  // Only once the tabs stand: a change of view while they mount can be lost.
  followWatches()
})
