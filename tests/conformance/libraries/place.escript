#!/usr/bin/env escript
%% The VM's own hash, reduced as brod's `hash` partitioner does.
main([_, Count]) -> place(io:get_line(""), list_to_integer(Count)).

place(eof, _) -> ok;
place(Line, Count) ->
    Key = binary:decode_hex(list_to_binary(string:trim(Line))),
    io:format("~b~n", [erlang:phash2(Key) rem Count]),
    place(io:get_line(""), Count).
