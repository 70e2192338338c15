# Prints what bash offers for the last of the arguments, which are the words of a command line.
eval "$("$1" --describe=bash)"
COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
"_profkit_$1"
echo "offers: ${COMPREPLY[*]}."
