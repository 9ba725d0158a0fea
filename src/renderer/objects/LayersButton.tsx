import { Shapes } from 'lucide-react'
import type { ReactNode } from 'react'
import { Dialog, DialogTrigger, Popover } from 'react-aria-components'
import type { Field } from '../../../engine/dataset/sample.js'
import { useSource } from '../store/index.js'
import { Button, Checkbox, IconButton } from '../ui/index.js'
import { layerOf, useLayers, type Layer } from './layers.js'
import './objects.css'

const TITLES: Record<Layer, string> = { boxes: 'Boxes', masks: 'Masks', keypoints: 'Keypoints', names: 'Class names' }

interface LayersButtonProps {
  size?: 'small' | 'medium'
  /** For a batch, which holds only some fields. */
  loading?: { isLoaded: (field: Field) => boolean; load: (field: Field) => void }
}

/** Turns each kind of annotation on and off. It is absent where the dataset has none. */
export function LayersButton({ size = 'small', loading }: LayersButtonProps): ReactNode {
  const { fields, code, decode, split } = useSource()
  const shown = useLayers()
  const layers = (Object.keys(TITLES) as Layer[]).flatMap((layer) => {
    const own = fields.filter((field) => layerOf(field, decode[split]) === layer)
    return own.length > 0 ? [{ layer, unloaded: loading && !own.some(loading.isLoaded) ? own[0] : undefined }] : []
  })
  if (layers.length === 0 || code) return null
  return (
    <DialogTrigger>
      <IconButton variant="secondary" size={size} icon={Shapes} label="Annotations" />
      <Popover className="popover" offset={4} placement="bottom end">
        <Dialog aria-label="Annotations to draw" className="layers">
          {layers.map(({ layer, unloaded }) => (
            <div key={layer}>
              <Checkbox
                label={TITLES[layer]}
                value={shown[layer] && !unloaded}
                isDisabled={unloaded !== undefined}
                onChange={(on) => useLayers.setState({ [layer]: on })}
              />
              {unloaded && (
                <Button size="small" aria-label={`Load ${unloaded.name}`} onPress={() => loading?.load(unloaded)}>
                  Load
                </Button>
              )}
            </div>
          ))}
          {layers.some(({ unloaded }) => unloaded) && <p className="muted">Load adds a field to the batches.</p>}
        </Dialog>
      </Popover>
    </DialogTrigger>
  )
}
