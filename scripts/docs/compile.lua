-- Compiles stdin without running it.
assert(loadstring(io.read("*a"), "=snippet"))
