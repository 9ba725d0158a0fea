"""The jobs of launched.py that run under Lightning."""

import lightning
import torch
from launched import TARGETS, indices, log, make_loader
from lightning.pytorch.callbacks import ModelCheckpoint


class Model(lightning.LightningModule):
    """Logs the epoch and the samples of every step."""

    def __init__(self, name):
        super().__init__()
        self.name, self.layer = name, torch.nn.Linear(3, 1)

    def note(self, stage, batch):
        log(f"{self.name}-{stage}", self.global_rank, [self.current_epoch, indices(batch)])

    def training_step(self, batch):
        for each in batch if isinstance(batch, list) else [batch]:
            self.note("train", each)
        return self.layer(each["x"]).sum()

    def validation_step(self, batch, batch_idx, dataloader_idx=0):
        self.note("sanity" if self.trainer.sanity_checking else f"val{dataloader_idx}", batch)
        self.log("seen", float(len(batch["x"])), on_step=True, sync_dist=True, batch_size=1)  # Hangs on unequal steps.

    def predict_step(self, batch):
        self.note("predict", batch)

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.01)


class Data(lightning.LightningDataModule):
    def __init__(self, target):
        super().__init__()
        self.target = target

    def train_dataloader(self):
        return make_loader(self.target)

    def val_dataloader(self):
        return make_loader(self.target, "test")

    predict_dataloader = val_dataloader


def trainer(strategy=None, save_to=None, max_epochs=2):
    """With `save_to`, it saves step=N.ckpt after each step."""
    saving = save_to and ModelCheckpoint(save_to, "{step}", every_n_train_steps=1, save_top_k=-1)
    return lightning.Trainer(
        accelerator="cpu",
        devices=2 if strategy else 1,
        strategy=strategy or "auto",
        max_epochs=max_epochs,
        callbacks=saving,
        enable_checkpointing=bool(save_to),
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def main():
    early = {target: (make_loader(target), make_loader(target, "test")) for target in TARGETS}
    for target in TARGETS:
        trainer("ddp", save_to=f"two-{target}").fit(Model(f"early-{target}"), *early[target])
        trainer("ddp").predict(Model(f"early-{target}"), early[target][1])
        trainer("ddp").predict(Model(f"hooks-{target}"), Data(target))
        for name, checkpoint in [("hooks", None), ("same", f"two-{target}/step=8.ckpt"), ("more", "one/step=7.ckpt")]:
            trainer("ddp").fit(Model(f"{name}-{target}"), Data(target), ckpt_path=checkpoint)


if __name__ == "__main__":
    main()
