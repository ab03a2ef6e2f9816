# shellcheck shell=bash
# Bash completion for pgjoust. "pgjoust describe completion" prints this, and after it pgjoust's tables.

declare -gA _pgjoust_flags _pgjoust_words
_pgjoust_commands=

_pgjoust() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} choices

    # Bash splits --format=json at the sign.
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if [[ $COMP_CWORD -eq 1 || $command == help ]]; then
        choices=$_pgjoust_commands
    elif [[ $word == -* ]]; then
        choices=${_pgjoust_flags[$command]-}
    elif [[ $before == --?* && ${_pgjoust_words[$before]+set} ]]; then
        choices=${_pgjoust_words[$before]}
    elif [[ ${_pgjoust_words[$command]-} == ID ]]; then
        choices=$("$1" list --format csv 2>/dev/null | sed '1d; s/,.*//' | grep -x '[[:alnum:]]*')
    else
        choices=${_pgjoust_words[$command]-}
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# With no choice, bash completes a file's name.
complete -o default -F _pgjoust pgjoust
