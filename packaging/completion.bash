# Bash completion for cputally. Commands, options and their choices come from --help.
_cputally() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} help choices
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -nE '/^Subcommands:/,/^$/s/^  ([a-z]+) .*/\1/p')
  else
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
    help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0
    if [[ $word == -* ]]; then
      choices=$(sed -nE 's/^  (-[a-z],)?(--[a-z-]+).*/\2/p' <<<"$help")
    else
      # A list of choices is a description of the form "a, b or c", perhaps over two lines.
      grep -qE -- "^  (-[a-z],)?$previous [A-Z]{2}" <<<"$help" || previous=scheduler
      choices=$(sed -z 's/,\n */, /g' <<<"$help" | sed -nE "s/ or /, /
        s/^  (-[a-z],)?$previous [A-Z]+ +([a-z-]+(, [a-z-]+)*)$/\2/p" | tr -d ,)
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _cputally cputally
