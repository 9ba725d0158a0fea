import './no-eval.js'
import '@fontsource-variable/inter/wght.css'
import './ui/tokens.css'
import './ui/base.css'
import { I18nProvider } from 'react-aria-components'
import { createRoot } from 'react-dom/client'
import { App } from './frame/App.js'
import { connect } from './store/connect.js'
import { followWatches } from './watch/store.js'

void connect().then(() => {
  // The main process sends nothing to a page that has not connected, and tells of an opened report only once.
  followWatches()
  createRoot(document.getElementById('root')!).render(
    // Numbers are typed as they are in the config file, whatever the system's locale.
    <I18nProvider locale="en-US">
      <App />
    </I18nProvider>,
  )
})
