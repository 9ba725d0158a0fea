#!/bin/sh
# explain-sandbox.sh ELECTRON [ARGUMENT...]
# Chromium's sandbox needs user namespaces or a setuid helper, and Ubuntu 24.04 gives neither. Electron then aborts
# before any of our JavaScript runs, so the advice has to come from here.
helper=$(dirname "$1")/chrome-sandbox
if [ -u "$helper" ] || [ -n "$ELECTRON_RUN_AS_NODE" ] || unshare -Ur true 2>/dev/null; then exec "$@"; fi
case " $* " in *" --no-sandbox "*) exec "$@" ;; esac

# An AppArmor profile may allow this one program what the probe was denied, so it is still tried.
"$@" &
app=$!
trap 'kill "$app"; wait "$app"; exit' INT TERM HUP
wait "$app"
status=$?
# SIGTRAP and SIGABRT
if [ "$status" = 133 ] || [ "$status" = 134 ]; then
  quoted=$(printf %s "$helper" | sed "s/'/'\\\\''/g")
  cat >&2 <<ADVICE
Batchscope cannot open its window: this system denies Chromium's sandbox the user namespaces that it needs, as Ubuntu does from 24.04.
Allow the sandbox's own helper, once:
  sudo chown root '$quoted' && sudo chmod 4755 '$quoted'
Without sudo, start Batchscope with --no-sandbox. The CLI and the library need neither.
ADVICE
fi
exit "$status"
