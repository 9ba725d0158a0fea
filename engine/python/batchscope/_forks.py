"""Knows which forked children are alive: each still sees the batches that its parent held at the fork."""

import os


class Forks:
    def __init__(self) -> None:
        self.count = 0
        # Each child holds the writing end of a pipe, which closes when it exits or starts another program.
        self._lifelines: dict[int, int] = {}
        self._writing_end: int | None = None

    def any_alive(self, since: int, until: int) -> bool:
        """Whether any child is alive of those that were forked while `count` went from `since` to `until`."""
        if since == until:
            return False
        self._forget_ended()
        return any(since <= number < until for number in list(self._lifelines))

    def before(self) -> None:
        self._forget_ended()
        reading_end, self._writing_end = os.pipe()
        os.set_blocking(reading_end, False)
        self._lifelines[self.count] = reading_end
        self.count += 1

    def after_in_parent(self) -> None:
        writing_end, self._writing_end = self._writing_end, None
        if writing_end is not None:
            os.close(writing_end)

    def _forget_ended(self) -> None:
        for number, reading_end in list(self._lifelines.items()):
            try:
                os.read(reading_end, 1)
            except OSError:
                continue  # Reading would block, so the child still holds its end.
            if self._lifelines.pop(number, None) is not None:
                os.close(reading_end)


forks = Forks()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=forks.before, after_in_parent=forks.after_in_parent)
