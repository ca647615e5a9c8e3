# Bash completion for binpoint-cli. Flags and their choices come from the program's own --help.

_binpoint_cli() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} help words
    if ((COMP_CWORD == 1)); then
        words="inspect quantize run compare tune export verify features boards --help --version"
    else
        help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $current == -* ]]; then
            words=$(grep -E '^ +-' <<<"$help" | grep -oE -- '--[a-z-]+')
        elif [[ $previous =~ ^--[a-z-]+$ ]]; then
            words=$(sed -nE "s/^ +$previous +([a-z0-9-]+(\|[a-z0-9-]+)+).*/\1/p" <<<"$help" | tr '|' ' ')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _binpoint_cli binpoint-cli
