# Bash completion for every prof-* command. It reads the options and tables from the command
# itself, so they are always up to date.
# shellcheck shell=bash

# Prints the names of an option and the placeholder of its value, as --help shows them.
_profpipe_option() {
    "$1" --help | sed -nE 's/^  (-., |    )(--[^ ]+( [^ ]+)?).*/\1\2/p' | grep -E -- "(^| )$2(,| |$)"
}

_profpipe() {
    local command=$1 word=$2 before=$3 choices='' listed=''
    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    if [[ $word == -* ]]; then
        choices=$("$command" --help | sed -nE 's/^  (-., |    )(--[^ ]+).*/\2/p')
    elif [[ $before =~ ^--?[a-z-]+$ ]]; then
        local option
        option=$(_profpipe_option "$command" "$before")
        case $option in
        *'--table NAME'*) choices="all $("$command" --tables)" ;;
        *' KIND' | *' KIND,...') [[ $option != *--kind* ]] || choices='op @KINDS@' ;;
        *' FIELD' | *' FIELD,...') choices='kind @FIELDS@' ;;
        *'|'*) choices=${option##* } choices=${choices//|/ } ;;
        esac
        [[ $word != *,* ]] || listed=${word%,*},
    elif [[ ${command##*/} == prof-msprof ]]; then
        case $before in
        "$command") choices='import query info export' ;;
        export) choices='summary timeline db' ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${word#"$listed"}")
}

complete -o default -F _profpipe @COMMANDS@
