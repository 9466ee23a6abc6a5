# The server runs this before each call of a tool, and sends the call as JSON. Any failure denies the call.
# The provider puts the variables `allowed` and `memory` above these lines.

call=$(head -c 8192)
# The model writes the arguments, so the name counts only if it comes before them.
case ${call%%'"tool_name":"'*} in
*'"tool_input"'* | "$call") name= ;;
*) name=${call#*'"tool_name":"'} && name=${name%%'"'*} ;;
esac

case $name in
'' | *[!A-Za-z0-9_-]*) ;;
*)
	case " $allowed " in *" $name "*) exit 0 ;; esac
	[ -f "$memory/mods/$name.e2b.js" ] && exit 0
	# The provider's mod checks the agent's tags.
	for tagged in "${0%/*}/tools/$name".*.json; do [ -f "$tagged" ] && exit 0; done
	;;
esac
echo "The tool $name is denied on this server." >&2
exit 2
