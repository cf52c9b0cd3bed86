#!/bin/sh
# Starts the installed Girder for the plugin. A hook succeeds whatever happens, so that it never blocks the agent.

for program in "${GIRDER_HOME:-$HOME/.girder}/bin/girder" girder-mcp girder; do
  # An unrelated program is called girder too.
  case $("$program" --identify 2>/dev/null </dev/null) in
    "girder-mcp "*)
      [ "$1" = hook ] || exec "$program" "$@"
      "$program" "$@" 2>/dev/null
      exit 0
      ;;
  esac
done
[ "$1" = hook ] && exit 0
echo "Girder is not installed: put its program on PATH, as the README describes" >&2
exit 1
